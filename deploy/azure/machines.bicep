// Who may do what in the group that holds the machines. The SGA makes the machines themselves.
param server string
param node string
param serverRole string
param nodeRole string

resource assignments 'Microsoft.Authorization/roleAssignments@2022-04-01' = [
  for grant in [{ who: server, role: serverRole }, { who: node, role: nodeRole }]: {
    name: guid(resourceGroup().id, grant.who, grant.role)
    properties: {
      roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', grant.role)
      principalId: grant.who
      principalType: 'ServicePrincipal'
    }
  }
]
