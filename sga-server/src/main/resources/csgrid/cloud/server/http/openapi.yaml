openapi: 3.1.0
info:
  title: The API of sga serve
  version: "1"
  description: >-
    `sga serve --json` gives the server's url. A call carries a user's token, as a Bearer token or as
    the password of Basic. The owner's token is in address.json in the server's folder. A user sees
    only their own commands, and an administrator sees all. A request holds at most 8 MiB, and a field
    that the server does not know is refused. Later releases may add fields to answers. The routes of
    GA4GH TES, under /ga4gh/tes/v1 and at /v1/tasks and /v1/service-info, follow its own specification.
  license: {name: Apache-2.0, identifier: Apache-2.0}
security:
  - token: []
  - password: []

paths:
  /v1/submissions:
    post:
      operationId: submit
      summary: Take a project's snapshot and start commands on it.
      description: The commands in the answer are on disk. If none is accepted, the status is 409.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/SubmitRequest"}}}
      responses:
        "201": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Error"}
  /v1/sweeps/{id}/commands:
    post:
      operationId: extend
      summary: Add commands to a sweep, on the same snapshot.
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}, description: The sweep's whole id.}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ExtendRequest"}}}
      responses:
        "201": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Error"}
  /v1/status:
    get:
      operationId: status
      summary: Describe the server, its SGAs and their machines.
      responses:
        "200":
          description: The server as it is now.
          content: {application/json: {schema: {$ref: "#/components/schemas/ServerStatus"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/commands:
    post:
      operationId: commands
      summary: List one page of commands. It changes nothing.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CommandQuery"}}}
      responses:
        "200":
          description: The page.
          content: {application/json: {schema: {$ref: "#/components/schemas/CommandPage"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/tally:
    post:
      operationId: tally
      summary: Count commands by how they ended, or wait for the next to end.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TallyRequest"}}}
      responses:
        "200":
          description: The counts.
          content: {application/json: {schema: {$ref: "#/components/schemas/Tally"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/cancel:
    post:
      operationId: cancel
      summary: Terminate open commands. A selection with no condition is refused.
      requestBody: {$ref: "#/components/requestBodies/Selection"}
      responses:
        "200": {$ref: "#/components/responses/Affected"}
        default: {$ref: "#/components/responses/Error"}
  /v1/retry:
    post:
      operationId: retry
      summary: Run commands that ended without success again, on a new snapshot.
      requestBody: {$ref: "#/components/requestBodies/Selection"}
      responses:
        "200": {$ref: "#/components/responses/Affected"}
        default: {$ref: "#/components/responses/Error"}
  /v1/fetch:
    post:
      operationId: fetch
      summary: Write ended commands' files to their projects, or to another folder.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/FetchRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/Affected"}
        default: {$ref: "#/components/responses/Error"}
  /v1/log:
    post:
      operationId: log
      summary: Read up to 1 MiB of what a command has printed. It changes nothing.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/LogRequest"}}}
      responses:
        "200":
          description: The bytes from the offset on.
          content: {application/json: {schema: {$ref: "#/components/schemas/LogPiece"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/drain:
    post:
      operationId: drain
      summary: Refuse new commands and stop once the open ones have ended, or undo that.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/DrainRequest"}}}
      responses:
        "200":
          description: The new state.
          content: {application/json: {schema: {$ref: "#/components/schemas/DrainState"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/report:
    get:
      operationId: report
      summary: Report use and cost.
      parameters:
        - {name: by, in: query, schema: {type: string}, description: "Any of user, program, pool and day, with commas."}
        - {name: user, in: query, schema: {type: string}, description: Only this user's. It is always your own unless you are an administrator.}
        - {name: since, in: query, schema: {type: string}, description: "A date, an ISO time, today, or an age such as 7d."}
        - {name: until, in: query, schema: {type: string}, description: As for since.}
        - {name: format, in: query, schema: {enum: [json, csv, table], default: json}}
      responses:
        "200":
          description: The report as text in that format.
          content: {application/json: {schema: {$ref: "#/components/schemas/ReportAnswer"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/commands/{id}:
    get:
      operationId: command
      summary: Describe one command.
      parameters:
        - {$ref: "#/components/parameters/Id"}
      responses:
        "200":
          description: The command.
          content: {application/json: {schema: {$ref: "#/components/schemas/CommandInfo"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/commands/{id}/graph:
    get:
      operationId: graph
      summary: Give a sweep's or graph's commands and edges, or those that connect with one command.
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {name: limit, in: query, schema: {type: integer, default: 1000}, description: "The most commands to give."}
      responses:
        "200":
          description: The commands.
          content: {application/json: {schema: {$ref: "#/components/schemas/GraphView"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/commands/{id}/log:
    get:
      operationId: wholeLog
      summary: Download all that a command has printed so far.
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {name: stream, in: query, schema: {enum: [stdout, stderr], default: stdout}, description: "Which log."}
        - {name: attempt, in: query, schema: {type: integer}, description: "Counted from 1. The default is the latest."}
      responses:
        "200":
          description: The log.
          content: {application/octet-stream: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/commands/{id}/files:
    get:
      operationId: files
      summary: List the files that a command wrote.
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Part"}
      responses:
        "200":
          description: At most 10,000 of them.
          content: {application/json: {schema: {$ref: "#/components/schemas/FileList"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/commands/{id}/file:
    get:
      operationId: file
      summary: Download one of those files.
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Part"}
        - {name: path, in: query, schema: {type: string}, description: "Relative to the project."}
      responses:
        "200":
          description: Its bytes.
          content: {application/octet-stream: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/pieces/{hash}:
    get:
      operationId: hasPiece
      summary: Tell whether you have sent a piece of content.
      parameters:
        - {$ref: "#/components/parameters/Hash"}
      responses:
        "200":
          description: The answer does not depend on what others have sent.
          content: {application/json: {schema: {$ref: "#/components/schemas/Stored"}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: putPiece
      summary: Send a piece of content, of at most 4 MiB.
      description: It must have that hash. It counts toward your stored bytes.
      parameters:
        - {$ref: "#/components/parameters/Hash"}
      requestBody:
        required: true
        content: {application/octet-stream: {schema: {type: string}}}
      responses:
        "200":
          description: It is stored.
          content: {application/json: {schema: {$ref: "#/components/schemas/Stored"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/trees:
    post:
      operationId: makeTree
      summary: Make a snapshot from pieces that you have sent.
      description: The body is in the store's own format, which sga and the Java client write.
      parameters:
        - {name: base, in: query, schema: {type: string}, description: "An earlier snapshot of yours, to which the body holds the changes."}
      requestBody:
        required: true
        content: {application/octet-stream: {schema: {type: string}}}
      responses:
        "200":
          description: The snapshot's hash.
          content: {application/json: {schema: {$ref: "#/components/schemas/Stored"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/trees/{hash}:
    get:
      operationId: keepTree
      summary: Tell whether a snapshot of yours is still stored, and keep it for longer.
      parameters:
        - {$ref: "#/components/parameters/Hash"}
      responses:
        "200":
          description: Whether it is.
          content: {application/json: {schema: {$ref: "#/components/schemas/Stored"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/uploads/{id}:
    put:
      operationId: upload
      summary: Name the snapshots that stand for a submission's paths.
      description: Give the id as the upload of a submission. Put it again before a retry, to run on newer files.
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}, description: "Your choice of up to 64 letters, digits and hyphens."}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Upload"}}}
      responses:
        "200":
          description: The whole upload.
          content: {application/json: {schema: {$ref: "#/components/schemas/Upload"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/commands/{id}/submission:
    get:
      operationId: submission
      summary: Give a command's submission, without the values of its secrets.
      parameters:
        - {$ref: "#/components/parameters/Id"}
      responses:
        "200":
          description: The submission.
          content: {application/json: {schema: {$ref: "#/components/schemas/Submission"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/commands/{id}/changes:
    get:
      operationId: changes
      summary: Give what a remote client should write of an ended command's changes.
      parameters:
        - {$ref: "#/components/parameters/Id"}
      responses:
        "200":
          description: The paths and their versions, in the store's own format.
          content: {application/octet-stream: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/commands/{id}/contents:
    post:
      operationId: contents
      summary: Download the bytes of some of those changes. It changes nothing.
      parameters:
        - {$ref: "#/components/parameters/Id"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ContentRequest"}}}
      responses:
        "200":
          description: The files, in the store's own format.
          content: {application/octet-stream: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/commands/{id}/written:
    post:
      operationId: written
      summary: Report that a remote client has written a command's changes.
      parameters:
        - {$ref: "#/components/parameters/Id"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Written"}}}
      responses:
        "200":
          description: The command as it is now.
          content: {application/json: {schema: {$ref: "#/components/schemas/CommandInfo"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/webhooks:
    post:
      operationId: webhook
      summary: Have the server post to an address when a sweep or graph has ended.
      description: The address must be one that the administrator allows. It is sent a Notice at least once.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Webhook"}}}
      responses:
        "200":
          description: The webhook, with the whole id.
          content: {application/json: {schema: {$ref: "#/components/schemas/Webhook"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/me:
    get:
      operationId: me
      summary: Tell who you are, and what you have used.
      responses:
        "200":
          description: Your account.
          content: {application/json: {schema: {$ref: "#/components/schemas/Account"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/users:
    get:
      operationId: users
      summary: List the users. For administrators.
      responses:
        "200":
          description: All of them.
          content: {application/json: {schema: {$ref: "#/components/schemas/AccountList"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addUser
      summary: Add a user. For administrators.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewUser"}}}
      responses:
        "201":
          description: The user and their token.
          content: {application/json: {schema: {$ref: "#/components/schemas/SavedUser"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/users/{name}:
    put:
      operationId: changeUser
      summary: Change a user. For administrators.
      parameters:
        - {$ref: "#/components/parameters/Name"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/UserChange"}}}
      responses:
        "200":
          description: The user, and any new token.
          content: {application/json: {schema: {$ref: "#/components/schemas/SavedUser"}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: revokeUser
      summary: Withdraw a user's token. For administrators.
      parameters:
        - {$ref: "#/components/parameters/Name"}
      responses:
        "200":
          description: The user.
          content: {application/json: {schema: {$ref: "#/components/schemas/SavedUser"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/audit:
    get:
      operationId: audit
      summary: Tell who did what. For administrators.
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 10000, default: 100}, description: "How many."}
      responses:
        "200":
          description: The latest entries, oldest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/AuditPage"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/timeline:
    get:
      operationId: timeline
      summary: Count commands and machines over time, for the console's chart. For administrators.
      parameters:
        - {name: span, in: query, schema: {type: string}, description: "As on the status page."}
      responses:
        "200":
          description: The counts of all SGAs together.
          content: {application/json: {schema: {$ref: "#/components/schemas/Timeline"}}}
        default: {$ref: "#/components/responses/Error"}
  /metrics:
    get:
      operationId: metrics
      summary: Give the figures of all SGAs for Prometheus. For administrators.
      responses:
        "200":
          description: Prometheus's text format, with the label sga.
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /healthz:
    get:
      operationId: health
      summary: Tell whether the server works. It needs no token.
      security: []
      responses:
        "200":
          description: It does. If it cannot read its state, the status is 503.
          content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/openapi.yaml:
    get:
      operationId: describe
      summary: Give this file.
      responses:
        "200":
          description: The description of the API.
          content: {application/yaml: {schema: {type: object}}}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
    password: {type: http, scheme: basic, description: The token is the password. The name is ignored.}

  parameters:
    Id: {name: id, in: path, required: true, schema: {type: string}, description: A command's id.}
    Hash: {name: hash, in: path, required: true, schema: {type: string}, description: A SHA-256 in hexadecimal.}
    Name: {name: name, in: path, required: true, schema: {type: string}, description: A user's name.}
    Part: {name: part, in: query, schema: {enum: [outputs, checkpoint], default: outputs}, description: Which of its files.}

  requestBodies:
    Selection:
      required: true
      content: {application/json: {schema: {$ref: "#/components/schemas/Selection"}}}

  responses:
    Accepted:
      description: The commands that an SGA has taken.
      content: {application/json: {schema: {$ref: "#/components/schemas/Accepted"}}}
    Affected:
      description: What became of each command.
      content: {application/json: {schema: {$ref: "#/components/schemas/Affected"}}}
    Error:
      description: >-
        400 for a wrong request, 401 for a missing or wrong token, 403 for what the user may not do,
        404 for an unknown id or route, 405 for a wrong method, 409 when the server or every SGA
        refuses, 413 for a request past a limit, 429 for too many requests, 500 for a fault of the
        server, and 503 when the same call may succeed later.
      content: {application/json: {schema: {$ref: "#/components/schemas/ErrorAnswer"}}}

  schemas:
    Texts: {type: array, items: {type: string}}
    TextMap: {type: object, additionalProperties: {type: string}}
    Commands: {type: array, minItems: 1, maxItems: 1000, items: {$ref: "#/components/schemas/CommandSpec"}}

    SubmitRequest:
      type: object
      required: [submission, commands]
      properties:
        submission: {$ref: "#/components/schemas/Submission"}
        commands: {$ref: "#/components/schemas/Commands"}
    ExtendRequest:
      type: object
      required: [commands]
      properties:
        commands: {$ref: "#/components/schemas/Commands"}
    Submission:
      type: object
      required: [project, program, umask]
      properties:
        project: {type: string, description: "The folder's absolute path. Without an upload it is on the server, which only the owner may ask for."}
        inputs: {$ref: "#/components/schemas/Texts", description: The paths in it to send. None sends it all.}
        excludes: {$ref: "#/components/schemas/Texts", description: Patterns in git's syntax.}
        user: {type: string, maxLength: 128, description: "Empty for the token's user. Only an administrator may name another."}
        program: {type: string, maxLength: 128}
        parameters: {$ref: "#/components/schemas/TextMap", description: Needs such as sga_cores.}
        umask: {type: integer, minimum: 0, maximum: 511, description: The usual 022 in octal is 18.}
        sweep: {type: boolean, description: "Whether the commands get a common id, to which more may be added."}
        mode: {$ref: "#/components/schemas/Mode"}
        sender: {type: [string, "null"], description: "Whose token sent it, or null for the owner. The server sets it."}
        upload: {type: [string, "null"], description: The id of the files that a remote client has sent. That client writes the results.}
    CommandSpec:
      type: object
      description: At most 200,000 bytes.
      required: [command]
      properties:
        command: {$ref: "#/components/schemas/Texts", description: "Its words, which no shell reads."}
        values: {$ref: "#/components/schemas/TextMap", description: Its variables.}
        name: {type: string, description: "For people, and for the after of later commands of its graph."}
        tags: {$ref: "#/components/schemas/TextMap"}
        inputs: {$ref: "#/components/schemas/Texts", description: All that it gets of the project. With none it gets the whole snapshot.}
        outputs: {$ref: "#/components/schemas/Texts", description: "All that comes back. With none, every change does."}
        temps: {$ref: "#/components/schemas/Texts", description: "Outputs that later commands may read, but that never come back."}
        folders: {$ref: "#/components/schemas/Texts", description: "The folders at or above its outputs that the project has. Only a remote client states them."}
        after: {$ref: "#/components/schemas/Texts", description: The names or ids of what must succeed first.}
        parameters: {$ref: "#/components/schemas/TextMap", description: "Its own needs, which outrank its submission's."}
        program: {type: string, description: "Its name in rules and reports, if that is not its submission's."}
        line: {type: integer, description: "Where it stands in its user's file, for messages."}
    Selection:
      type: object
      description: The commands that meet every condition that is given.
      properties:
        ids:
          type: [array, "null"]
          minItems: 1
          maxItems: 10000
          items: {type: string}
          description: Of commands and sweeps, whole or as four or more letters from after the dot.
        state:
          enum: [open, ended, succeeded, failed, cancelled, blocked, unfetched, null]
          description: Failed includes lost and unfetched commands, but not cancelled or blocked ones. Unfetched includes owed ones.
        open_at: {type: [integer, "null"], description: A value of the status's now at which they were open.}
        search: {anyOf: [{$ref: "#/components/schemas/Search"}, {type: "null"}]}
    CommandQuery:
      type: object
      required: [selection, order, limit]
      properties:
        selection: {$ref: "#/components/schemas/Selection"}
        order: {enum: [submitted, newest_first, ended, last_ended_first]}
        after: {type: integer, description: The cursor of the page before.}
        limit: {type: integer, minimum: 1, maximum: 1000}
    TallyRequest:
      type: object
      required: [selection]
      properties:
        selection: {$ref: "#/components/schemas/Selection"}
        ended: {type: integer, description: The call waits while some are open and exactly this many have ended.}
        wait_millis: {type: integer, description: "How long it may wait, up to 30,000."}
    FetchRequest:
      type: object
      required: [selection]
      properties:
        selection: {$ref: "#/components/schemas/Selection"}
        into: {type: [string, "null"], description: "An absolute path on the server, for the owner only. Several commands get a folder each in it."}
        force: {type: boolean, description: Whether a command's version replaces one that has changed meanwhile.}
    LogRequest:
      type: object
      required: [id, stream]
      properties:
        id: {type: string}
        attempt: {type: integer, minimum: 0, description: "Counted from 1, or 0 for the latest."}
        stream: {enum: [stdout, stderr]}
        offset: {type: integer, minimum: 0}
    DrainRequest:
      type: object
      required: [draining]
      properties:
        draining: {type: boolean}

    Accepted:
      type: object
      properties:
        sweep: {type: [string, "null"]}
        ids: {$ref: "#/components/schemas/Texts", description: "Those of the commands, in the order given."}
        warnings: {$ref: "#/components/schemas/Texts"}
        refusal: {type: [string, "null"], description: Why the next command was not taken. The rest were not tried.}
        plan: {anyOf: [{$ref: "#/components/schemas/Plan"}, {type: "null"}], description: In the last answer of a dry run.}
    CommandInfo:
      type: object
      properties:
        id: {type: string}
        sweep: {type: [string, "null"]}
        sga: {type: string}
        user: {type: string}
        project: {type: string}
        program: {type: string}
        command: {$ref: "#/components/schemas/Texts"}
        values: {$ref: "#/components/schemas/TextMap"}
        submitted: {type: string, format: date-time}
        output_folder: {type: string, description: Holds its logs and sga-result.json once it is done. One that never ran may have none.}
        refused_by: {$ref: "#/components/schemas/TextMap", description: Why each earlier SGA did not take it.}
        phase:
          enum: [waiting, queued, held, assigned, fetching, running, returning, suspended, recovering, publishing, finished, lost, unfetched, blocked]
        wait_reason: {type: string}
        node: {type: string}
        attempts: {type: integer}
        done: {type: boolean}
        exit_code:
          type: [integer, "null"]
          description: Its own code; 124 at its time limit, 143 if cancelled, and 125 if lost or unfetched.
        summary: {type: string}
        warnings: {$ref: "#/components/schemas/Texts"}
        unfetched: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/PathProblem"}}
        name: {type: string}
        tags: {$ref: "#/components/schemas/TextMap"}
        inputs: {$ref: "#/components/schemas/Texts"}
        outputs: {$ref: "#/components/schemas/Texts"}
        temps: {$ref: "#/components/schemas/Texts"}
        after: {$ref: "#/components/schemas/Texts"}
        parameters: {$ref: "#/components/schemas/TextMap", description: "Its own and its submission's, without the values of secrets."}
        ended: {type: [string, "null"], format: date-time}
        cancelled: {type: boolean}
        reused: {type: boolean, description: Whether it gave an earlier command's outputs in place of running.}
        owed: {type: boolean, description: Whether its files wait for its remote client.}
        history: {type: array, items: {$ref: "#/components/schemas/AttemptInfo"}}
        cost: {type: number}
    PathProblem:
      type: object
      properties:
        path: {type: string, description: Relative to the project. A dot stands for all of it.}
        reason: {type: string}
    CommandPage:
      type: object
      properties:
        commands: {type: array, items: {$ref: "#/components/schemas/CommandInfo"}}
        cursor: {type: integer}
        more: {type: boolean}
    Tally:
      type: object
      properties:
        open: {type: integer}
        succeeded: {type: integer}
        failed: {type: integer}
        cancelled: {type: integer}
        unfetched: {type: integer}
        sweeps: {$ref: "#/components/schemas/Texts", description: The whole ids of the sweeps that were named.}
        blocked: {type: integer}
    Affected:
      type: object
      properties:
        commands: {type: array, items: {$ref: "#/components/schemas/Entry"}}
        warnings: {$ref: "#/components/schemas/Texts"}
        problems: {$ref: "#/components/schemas/Texts", description: Why some commands could not be changed.}
    Entry:
      type: object
      properties:
        id: {type: string}
        changed: {type: boolean}
    LogPiece:
      type: object
      properties:
        id: {type: string}
        attempt: {type: integer}
        done: {type: boolean, description: Whether this attempt's log will not grow.}
        bytes: {type: string, contentEncoding: base64}
        size: {type: integer, description: "How long the log is so far, or -1 if that is not known."}
    ServerStatus:
      type: object
      properties:
        now: {type: integer, description: The server's clock in microseconds.}
        draining: {type: boolean}
        open: {type: integer}
        ended: {type: integer}
        sgas: {type: array, items: {$ref: "#/components/schemas/SgaInfo"}}
        running: {type: integer, description: How many of the open commands are on a machine.}
        wait_reasons: {$ref: "#/components/schemas/Texts", description: The commonest first.}
        notes: {$ref: "#/components/schemas/Texts", description: "Lines for the user, such as what is left of a budget."}
    SgaInfo:
      type: object
      properties:
        name: {type: string}
        daemon: {type: boolean}
        registered: {type: boolean}
        status_url: {type: [string, "null"]}
        status_link: {type: [string, "null"], description: The status page's address with its token.}
        spent_today: {type: [number, "null"]}
        machines: {type: array, items: {$ref: "#/components/schemas/MachineInfo"}}
        problem: {type: [string, "null"]}
    MachineInfo:
      type: object
      properties:
        name: {type: string}
        pool: {type: string}
        phase: {type: string}
        price: {type: number}
        requested: {type: [string, "null"], format: date-time}
        ready: {type: [string, "null"], format: date-time}
        commands: {$ref: "#/components/schemas/Texts"}
    DrainState:
      type: object
      properties:
        draining: {type: boolean}
        open: {type: integer}
    ReportAnswer:
      type: object
      properties:
        text: {type: string}
        warnings: {$ref: "#/components/schemas/Texts"}
    ErrorAnswer:
      type: object
      properties:
        error: {type: string, description: "For a person: the cause and the fix."}
    Mode:
      type: object
      properties:
        size: {type: integer, description: "How many commands will come in all, or 0 if that is not known."}
        graph: {type: boolean, description: Whether none starts until all have come and been checked.}
        reuse: {type: boolean, description: Whether a command that matches an earlier success gives that one's outputs.}
        dry_run: {type: boolean, description: Whether the graph is only planned.}
    Search:
      type: object
      description: A condition that is absent or empty holds for all.
      properties:
        user: {type: [string, "null"]}
        program: {type: [string, "null"]}
        machine: {type: [string, "null"], description: One on which an attempt ran.}
        name_prefix: {type: [string, "null"]}
        tags: {$ref: "#/components/schemas/TextMap", description: "Each must be there, with that value unless the value is empty."}
        text: {type: [string, "null"], description: "A part of the id, the name, the words or the values, in any case."}
        with_document: {type: boolean, description: Whether only TES tasks are meant.}
    Plan:
      type: object
      properties:
        reused: {type: array, items: {type: integer}, description: "The places of the commands that would be reused, counted from 0."}
        seconds: {type: [number, "null"]}
        cost: {type: [number, "null"]}
        machines: {type: integer}
        guessed: {type: integer, description: How many are of a program that has never run.}
    AttemptInfo:
      type: object
      properties:
        number: {type: integer}
        sga: {type: string}
        machines: {$ref: "#/components/schemas/Texts"}
        pool: {type: string}
        cores: {type: integer}
        memory_mb: {type: integer}
        assigned: {type: [string, "null"], format: date-time}
        started: {type: [string, "null"], format: date-time}
        ended: {type: [string, "null"], format: date-time}
        ending: {type: string, description: "Such as succeeded, exited, out_of_memory, evicted or lost. Empty while it is under way."}
        exit_code: {type: [integer, "null"]}
        detail: {type: string}
        cost: {type: number}
    GraphView:
      type: object
      properties:
        nodes: {type: array, items: {$ref: "#/components/schemas/GraphNode"}, description: Parents come before their children.}
        total: {type: integer, description: More than the nodes if the limit cut them short.}
    GraphNode:
      type: object
      properties:
        id: {type: string}
        label: {type: string}
        program: {type: string}
        state: {enum: [waiting, running, succeeded, reused, failed, cancelled, unfetched, blocked]}
        detail: {type: string, description: "Why it waits, or how it ended."}
        parents: {$ref: "#/components/schemas/Texts"}
        submitted: {type: string, format: date-time}
        history: {type: array, items: {$ref: "#/components/schemas/AttemptInfo"}}
    FileList:
      type: object
      properties:
        files: {type: array, items: {$ref: "#/components/schemas/File"}}
        total: {type: integer}
    File:
      type: object
      properties:
        path: {type: string}
        size: {type: integer}
        mode: {type: integer}
        modified_millis: {type: integer}
    Stored:
      type: object
      properties:
        present: {type: boolean}
        hash: {type: string}
    Upload:
      type: object
      required: [trees]
      properties:
        trees: {$ref: "#/components/schemas/TextMap", description: "Each snapshot's hash, by the path that the submission names."}
        begun: {anyOf: [{$ref: "#/components/schemas/SnapshotTime"}, {type: "null"}], description: Null adds paths to an upload that exists.}
    SnapshotTime:
      type: object
      description: Both clocks, read just before the project's snapshot began.
      properties:
        server_micros: {type: integer, description: The now of the server's status.}
        client_millis: {type: integer}
    ContentRequest:
      type: object
      required: [paths]
      properties:
        paths: {$ref: "#/components/schemas/Texts"}
        skip: {type: integer, description: "How many bytes of the answer to leave out, after a call that was cut."}
    Written:
      type: object
      properties:
        attempts: {type: integer, description: "The command's, when its changes were asked for."}
        left: {type: array, items: {$ref: "#/components/schemas/PathProblem"}, description: What could not be written.}
        into: {type: [string, "null"], description: "The folder that took the files, if it was not the project."}
    Webhook:
      type: object
      required: [url]
      properties:
        url: {type: string}
        id: {type: [string, "null"], description: "Of a sweep, a graph or a command. Without one, the address is only checked."}
    Notice:
      type: object
      description: What a webhook is sent.
      properties:
        id: {type: string}
        user: {type: string}
        result: {enum: [succeeded, failed]}
        commands: {$ref: "#/components/schemas/Tally"}
        text: {type: string, description: "The same in a sentence, which chat services show."}
    Limits:
      type: object
      description: Null means no limit.
      properties:
        daily_budget: {type: [number, "null"], description: "For a day in UTC, in the unit of the pools' prices."}
        monthly_budget: {type: [number, "null"]}
        max_queued: {type: [integer, "null"], description: Commands that have not ended.}
        max_stored_bytes: {type: [integer, "null"]}
        requests_per_second: {type: [integer, "null"]}
    User:
      type: object
      properties:
        name: {type: string}
        admin: {type: boolean}
        owner: {type: boolean, description: Whether this is the account that runs the server.}
        revoked: {type: boolean}
        folders: {$ref: "#/components/schemas/Texts", description: The server's folders that they may name.}
        urls: {$ref: "#/components/schemas/Texts", description: The starts of the URLs that their TES tasks may use.}
        limits: {$ref: "#/components/schemas/Limits"}
    Usage:
      type: object
      properties:
        spent_today: {type: number}
        spent_this_month: {type: number}
        queued: {type: integer}
        stored_bytes: {type: integer}
    Account:
      type: object
      properties:
        user: {$ref: "#/components/schemas/User"}
        usage: {$ref: "#/components/schemas/Usage"}
        held: {type: [string, "null"], description: "Why their commands wait, if a budget is spent."}
    AccountList:
      type: object
      properties:
        users: {type: array, items: {$ref: "#/components/schemas/Account"}}
    NewUser:
      type: object
      required: [name]
      properties:
        name: {type: string}
        settings: {$ref: "#/components/schemas/UserChange"}
    UserChange:
      type: object
      description: A field that is null keeps its value, and any other replaces it whole.
      properties:
        admin: {type: [boolean, "null"]}
        folders: {type: [array, "null"], items: {type: string}}
        urls: {type: [array, "null"], items: {type: string}}
        limits: {anyOf: [{$ref: "#/components/schemas/Limits"}, {type: "null"}]}
        new_token: {type: boolean}
    SavedUser:
      type: object
      properties:
        user: {$ref: "#/components/schemas/User"}
        token: {type: [string, "null"], description: If one was made. It is never shown again.}
        url: {type: [string, "null"], description: The address at which the user signs in.}
    AuditPage:
      type: object
      properties:
        entries: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}
    AuditEntry:
      type: object
      properties:
        time: {type: string, format: date-time}
        user: {type: string, description: Empty if the token was not known or the server acted by itself.}
        action: {type: string}
        detail: {type: string}
        refusal: {type: [string, "null"], description: Why it was not done.}
    Timeline:
      type: object
      description: As the status page's api/v1/timeline gives it.
    Health:
      type: object
      properties:
        status: {enum: [ok]}
