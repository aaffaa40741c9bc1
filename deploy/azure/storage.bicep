@minLength(3)
@maxLength(24)
param name string
param location string
param server string
param node string

var blobContributor = 'ba92f5b4-2d11-453d-a403-e96b0029c9fe'
var blobReader = '2a2b9908-6ea1-4ae2-8e65-a410df84e7d1'

var containerNames = ['csgrid-files', 'csgrid-results']
var grants = [
  { who: server, role: blobContributor, container: 0 }
  { who: server, role: blobContributor, container: 1 }
  { who: node, role: blobReader, container: 0 }
  { who: node, role: blobContributor, container: 1 }
]

resource account 'Microsoft.Storage/storageAccounts@2023-01-01' = {
  name: name
  location: location
  kind: 'StorageV2'
  sku: { name: 'Standard_LRS' }
  properties: {
    accessTier: 'Hot'
    allowBlobPublicAccess: false
    allowSharedKeyAccess: false
    minimumTlsVersion: 'TLS1_2'
    supportsHttpsTrafficOnly: true
  }
}

resource blobs 'Microsoft.Storage/storageAccounts/blobServices@2023-01-01' = {
  parent: account
  name: 'default'
  properties: {
    // Either would keep, and bill, all that collection removes.
    deleteRetentionPolicy: { enabled: false }
    isVersioningEnabled: false
  }
}

resource containers 'Microsoft.Storage/storageAccounts/blobServices/containers@2023-01-01' = [
  for container in containerNames: {
    parent: blobs
    name: container
    properties: { publicAccess: 'None' }
  }
]

resource assignments 'Microsoft.Authorization/roleAssignments@2022-04-01' = [
  for grant in grants: {
    name: guid(containers[grant.container].id, grant.who, grant.role)
    scope: containers[grant.container]
    properties: {
      roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', grant.role)
      principalId: grant.who
      principalType: 'ServicePrincipal'
    }
  }
]

output endpoint string = account.properties.primaryEndpoints.blob
output filesContainer string = containerNames[0]
output resultsContainer string = containerNames[1]
