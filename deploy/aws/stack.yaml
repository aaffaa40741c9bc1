AWSTemplateFormatVersion: "2010-09-09"
Description: Everything that one SGA needs on AWS. See docs/aws.md.

Parameters:
  Name:
    Description: Starts the names of the buckets and queues. Each SGA needs its own.
    Type: String
    Default: csgrid
    AllowedPattern: "[a-z][a-z0-9]{2,19}"
    ConstraintDescription: must be 3 to 20 lower-case letters and digits
  InstanceType:
    Description: The machines' type. For several kinds, add pools to the settings.
    Type: String
    Default: m6i.large
  Cores:
    Description: How many processors that type has.
    Type: Number
    Default: 2
    MinValue: 1
  Image:
    Description: The Systems Manager parameter that names a stock Ubuntu or Debian image.
    Type: AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>
    Default: /aws/service/canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id

Resources:
  # New buckets are private and encrypted, and keep no versions.
  Files:
    Type: AWS::S3::Bucket
    Properties:
      BucketName: !Sub ${Name}-files-${AWS::AccountId}-${AWS::Region}
  Results:
    Type: AWS::S3::Bucket
    Properties:
      BucketName: !Sub ${Name}-results-${AWS::AccountId}-${AWS::Region}

  # The SGA makes a queue NAME_MACHINE.fifo for each machine's orders, and deletes it with the machine.
  Statuses:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${Name}.fifo
      FifoQueue: true
      MessageRetentionPeriod: 3600
      MaximumMessageSize: 1048576

  # Machines have public addresses for their way out, since a NAT gateway is billed while idle.
  Network:
    Type: AWS::EC2::VPC
    Properties:
      CidrBlock: 10.80.0.0/16
      Tags: [{Key: Name, Value: !Ref Name}]
  Gateway:
    Type: AWS::EC2::InternetGateway
  GatewayAttachment:
    Type: AWS::EC2::VPCGatewayAttachment
    Properties:
      VpcId: !Ref Network
      InternetGatewayId: !Ref Gateway
  Routes:
    Type: AWS::EC2::RouteTable
    Properties:
      VpcId: !Ref Network
  WayOut:
    Type: AWS::EC2::Route
    DependsOn: GatewayAttachment
    Properties:
      RouteTableId: !Ref Routes
      DestinationCidrBlock: 0.0.0.0/0
      GatewayId: !Ref Gateway
  FirstSubnet:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId: !Ref Network
      CidrBlock: 10.80.0.0/20
      AvailabilityZone: !Select [0, !GetAZs ""]
      MapPublicIpOnLaunch: true
  SecondSubnet:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId: !Ref Network
      CidrBlock: 10.80.16.0/20
      AvailabilityZone: !Select [1, !GetAZs ""]
      MapPublicIpOnLaunch: true
  FirstRoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      SubnetId: !Ref FirstSubnet
      RouteTableId: !Ref Routes
  SecondRoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties:
      SubnetId: !Ref SecondSubnet
      RouteTableId: !Ref Routes
  Firewall:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Machines reach each other, and nothing else reaches them
      VpcId: !Ref Network
  BetweenMachines:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      GroupId: !GetAtt Firewall.GroupId
      SourceSecurityGroupId: !GetAtt Firewall.GroupId
      IpProtocol: "-1"

  # A machine ends itself by shutting down, so it has no right on EC2. It may not list the buckets,
  # and so reads only what it has been told the name of.
  NodeRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: ec2.amazonaws.com}}
  NodeProfile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      Roles: [!Ref NodeRole]
  NodeRights:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Roles: [!Ref NodeRole]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: s3:GetObject
            Resource: [!Sub "${Files.Arn}/*", !Sub "${Results.Arn}/*"]
          - Effect: Allow
            Action: s3:PutObject
            Resource: !Sub ${Results.Arn}/*
          - Effect: Allow
            Action: sqs:SendMessage
            Resource: !GetAtt Statuses.Arn
          - Effect: Allow
            Action: [sqs:ReceiveMessage, sqs:DeleteMessage]
            Resource: !Sub arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:${Name}_*.fifo

  # A server on EC2 takes the profile. Any other takes an access key of the user, which has none yet.
  ServerUser:
    Type: AWS::IAM::User
  ServerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: ec2.amazonaws.com}}
  ServerProfile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      Roles: [!Ref ServerRole]
  ServerRights:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Users: [!Ref ServerUser]
      Roles: [!Ref ServerRole]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [s3:GetObject, s3:PutObject, s3:DeleteObject]
            Resource: [!Sub "${Files.Arn}/*", !Sub "${Results.Arn}/*"]
          - Effect: Allow
            Action: s3:ListBucket
            Resource: [!GetAtt Files.Arn, !GetAtt Results.Arn]
          # It also sends statuses to itself, to see that the link works.
          - Effect: Allow
            Action: [sqs:GetQueueAttributes, sqs:ReceiveMessage, sqs:DeleteMessage, sqs:SendMessage]
            Resource: !GetAtt Statuses.Arn
          - Effect: Allow
            Action: [sqs:CreateQueue, sqs:SendMessage, sqs:DeleteQueue]
            Resource: !Sub arn:${AWS::Partition}:sqs:${AWS::Region}:${AWS::AccountId}:${Name}_*.fifo
          # A launch must be allowed for the instance, and for each thing that it uses.
          - Effect: Allow
            Action: ec2:RunInstances
            Resource: !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:instance/*
            Condition:
              ArnEquals: {ec2:InstanceProfile: !GetAtt NodeProfile.Arn}
              StringEquals: {ec2:MetadataHttpTokens: required}
          - Effect: Allow
            Action: ec2:RunInstances
            Resource:
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:subnet/${FirstSubnet}
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:subnet/${SecondSubnet}
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:security-group/${Firewall.GroupId}
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:network-interface/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:volume/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:spot-instances-request/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}::image/*
          - Effect: Allow
            Action: ec2:CreateTags
            Resource:
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:instance/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:volume/*
            Condition:
              StringEquals: {ec2:CreateAction: RunInstances}
          - Effect: Allow
            Action: iam:PassRole
            Resource: !GetAtt NodeRole.Arn
          - Effect: Allow
            Action: [ec2:TerminateInstances, ec2:GetConsoleOutput]
            Resource: !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:instance/*
            Condition:
              ArnEquals: {ec2:InstanceProfile: !GetAtt NodeProfile.Arn}
          # AWS cannot narrow these. Only sga doctor uses the last two.
          - Effect: Allow
            Action:
              - ec2:DescribeInstances
              - ec2:DescribeImages
              - ec2:DescribeInstanceTypes
              - ec2:DescribeSecurityGroups
            Resource: "*"
          # An account's first spot machine makes this role.
          - Effect: Allow
            Action: iam:CreateServiceLinkedRole
            Resource: !Sub arn:${AWS::Partition}:iam::${AWS::AccountId}:role/aws-service-role/spot.amazonaws.com/*
            Condition:
              StringEquals: {iam:AWSServiceName: spot.amazonaws.com}

# An output whose description is a key is that setting. deploy/settings writes them down.
Outputs:
  Region: {Description: aws_region, Value: !Ref "AWS::Region"}
  S3: {Description: aws_s3_endpoint, Value: !Sub "https://s3.${AWS::Region}.${AWS::URLSuffix}"}
  Ec2: {Description: aws_ec2_endpoint, Value: !Sub "https://ec2.${AWS::Region}.${AWS::URLSuffix}"}
  Metadata: {Description: aws_metadata_endpoint, Value: "http://169.254.169.254"}
  FilesBucket: {Description: aws_s3_bucket, Value: !Ref Files}
  ResultsBucket: {Description: aws_s3_results_bucket, Value: !Ref Results}
  Queue: {Description: aws_sqs_queue, Value: !Ref Statuses}
  Subnets: {Description: aws_subnet_ids, Value: !Sub "${FirstSubnet},${SecondSubnet}"}
  SecurityGroup: {Description: aws_security_group_id, Value: !GetAtt Firewall.GroupId}
  MachineProfile: {Description: aws_node_profile, Value: !GetAtt NodeProfile.Arn}
  MachineType: {Description: aws_instance_type, Value: !Ref InstanceType}
  MachineImage: {Description: aws_instance_image, Value: !Ref Image}
  MachineCores: {Description: sga_pool_default_cores, Value: !Ref Cores}
  User: {Description: The user whose access key a server outside EC2 takes, Value: !Ref ServerUser}
  Profile: {Description: The instance profile that a server on EC2 takes, Value: !Ref ServerProfile}
