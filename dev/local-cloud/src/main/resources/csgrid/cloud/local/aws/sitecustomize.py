"""What moto lacks as a stand-in for AWS. Python reads this file as moto's server starts."""

import threading

from moto.core.responses import BaseResponse
from moto.ec2.responses import EC2Response
from moto.iam.access_control import IAMRequestBase
from moto.moto_server.werkzeug_app import DomainDispatcherApplication
from moto.s3.models import s3_backends
from moto.sqs.models import Queue
from moto.sqs.responses import SQSResponse

# Requests take turns, or a conditional write would not be atomic. A long poll gives its turn up.
turn = threading.Condition()
serve = DomainDispatcherApplication.__call__


def serve_in_turn(application, environment, respond):
    with turn:
        turn.notify_all()
        return serve(application, environment, respond)


DomainDispatcherApplication.__call__ = serve_in_turn
Queue.wait_for_messages = lambda queue, timeout: turn.wait(timeout)

# The local cloud's own requests need no rights. Its gateway lets nobody else send this header.
authorize = BaseResponse._authenticate_and_authorize_action


def authorize_customers(response, *arguments, **named):
    if "X-Operator" not in response.headers:
        authorize(response, *arguments, **named)


BaseResponse._authenticate_and_authorize_action = authorize_customers


# Moto judges these requests as if they named no resource, which only the widest policy allows.
def queue_of(response):
    name = response._get_param("QueueName") or response._get_queue_name()
    return f"arn:aws:sqs:{response.region}:{response.current_account}:{name}"


def instance_of(response):
    if response._get_action().startswith("Describe"):
        return "*"
    return f"arn:aws:ec2:{response.region}:{response.current_account}:instance/i"


SQSResponse._determine_resource = queue_of
EC2Response._determine_resource = instance_of

permit = IAMRequestBase.check_action_permitted
verdicts = set()


def permit_and_note(request, resource):
    # A batch needs the right to its single form.
    request._action = request._action.removesuffix("Batch")
    verdict = "refused"
    try:
        permit(request, resource)
        verdict = "allowed"
    finally:
        who = "node" if "NodeRole" in request._access_key.arn else "server"
        line = f"{verdict} {who} {request._action}"
        if line not in verdicts:
            verdicts.add(line)
            with open("rights.log", "a", encoding="utf-8") as log:
                print(line, file=log)


# To a caller that may not list a bucket, S3 says that a missing object is forbidden.
def hide_missing(request, resource):
    permit_and_note(request, resource)
    if request._action == "s3:GetObject":
        bucket, _, key = resource.partition(":::")[2].partition("/")
        stored = s3_backends[request.account_id]["aws"].buckets.get(bucket)
        if stored is not None and key not in stored.keys:
            request._action = "s3:ListBucket"
            permit(request, resource.partition("/")[0])


IAMRequestBase.check_action_permitted = hide_missing

# Moto checks a signature against a query whose slashes it has decoded, so every listing would fail.
describe_request = IAMRequestBase._create_aws_request


def describe_as_signed(request):
    path, mark, query = request._path.partition("?")
    request._path = path + mark + query.replace("/", "%2F").replace(":", "%3A")
    return describe_request(request)


IAMRequestBase._create_aws_request = describe_as_signed
