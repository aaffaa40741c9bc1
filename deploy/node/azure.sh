#!/bin/sh
# Azure's part of sga-node, which reads it as /etc/sga/cloud.sh.

azure_request() {
  trusted=$(setting azure_trusted_certificates)
  [ -z "$trusted" ] || set -- --cacert "$trusted" "$@"
  request "$@"
}

sign_in() {
  client=$(setting azure_client_id)
  token=$(azure_request --noproxy '*' --get --header 'Metadata: true' --data api-version=2018-02-01 \
    --data "resource=$1${client:+&client_id=$client}" "$(setting azure_identity_endpoint)" |
    sed -n 's/.*"access_token" *: *"\([^"]*\)".*/\1/p')
  [ -n "$token" ] || fail "the metadata service gave no token." \
    "Check azure_node_identity, azure_node_client_id and azure_node_metadata_endpoint"
}

# The token goes through a pipe, since anyone may read a process's arguments.
signed_request() {
  printf 'Authorization: Bearer %s\n' "$token" | azure_request --header @- "$@"
}

store_url() {
  account=$(setting azure_storage_endpoint)
  echo "${account%/}/$(setting azure_storage_container)"
}

sign_in_to_store() {
  sign_in https://storage.azure.com/
}

store_request() {
  signed_request --header 'x-ms-version: 2023-11-03' "$@"
}

delete_own_vm() {
  has curl || install_system
  management=$(setting azure_management_endpoint)
  group=subscriptions/$(setting azure_subscription_id)/resourceGroups/$(setting azure_resource_group)
  vm=providers/Microsoft.Compute/virtualMachines/$(setting sga_node_name)
  sign_in "${management%/}"
  signed_request --request DELETE \
    "${management%/}/$group/$vm?api-version=2024-07-01&forceDeletion=true"
}
