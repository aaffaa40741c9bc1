param name string
param location string
param addressPrefix string
param server string
param joinRole string

resource outboundAddress 'Microsoft.Network/publicIPAddresses@2023-09-01' = {
  name: '${name}-outbound'
  location: location
  sku: { name: 'Standard' }
  properties: { publicIPAllocationMethod: 'Static' }
}

resource gateway 'Microsoft.Network/natGateways@2023-09-01' = {
  name: '${name}-outbound'
  location: location
  sku: { name: 'Standard' }
  properties: {
    idleTimeoutInMinutes: 10
    publicIpAddresses: [{ id: outboundAddress.id }]
  }
}

resource firewall 'Microsoft.Network/networkSecurityGroups@2023-09-01' = {
  name: '${name}-nodes'
  location: location
  properties: {
    securityRules: [
      {
        name: 'between-nodes'
        properties: {
          priority: 100
          direction: 'Inbound'
          access: 'Allow'
          protocol: '*'
          sourceAddressPrefix: addressPrefix
          sourcePortRange: '*'
          destinationAddressPrefix: addressPrefix
          destinationPortRange: '*'
        }
      }
      {
        // Azure's own rules would let peered networks and load balancers in.
        name: 'nothing-else'
        properties: {
          priority: 4096
          direction: 'Inbound'
          access: 'Deny'
          protocol: '*'
          sourceAddressPrefix: '*'
          sourcePortRange: '*'
          destinationAddressPrefix: '*'
          destinationPortRange: '*'
        }
      }
    ]
  }
}

resource network 'Microsoft.Network/virtualNetworks@2023-09-01' = {
  name: name
  location: location
  properties: {
    addressSpace: { addressPrefixes: [addressPrefix] }
    subnets: [
      {
        name: 'nodes'
        properties: {
          addressPrefix: addressPrefix
          defaultOutboundAccess: false
          natGateway: { id: gateway.id }
          networkSecurityGroup: { id: firewall.id }
          // Files then bypass the gateway, which charges for each gigabyte.
          serviceEndpoints: [{ service: 'Microsoft.Storage' }]
        }
      }
    ]
  }
}

resource serverJoins 'Microsoft.Authorization/roleAssignments@2022-04-01' = {
  name: guid(network.id, server, joinRole)
  scope: network
  properties: { roleDefinitionId: joinRole, principalId: server, principalType: 'ServicePrincipal' }
}

output subnetId string = '${network.id}/subnets/nodes'
