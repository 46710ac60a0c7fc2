# For `azd deploy`, into a Foundry project that exists and has a model deployed.
name: pwproxy-agent
services:
  project:
    host: azure.ai.project
    endpoint: ${FOUNDRY_PROJECT_ENDPOINT}
  pwproxy-agent:
    host: azure.ai.agent
    uses:
      - project
    project: .
    language: docker
    docker:
      path: Dockerfile
      context: ..
      remoteBuild: true
    kind: hosted
    name: pwproxy-agent
    protocols:
      - protocol: responses
        version: 2.0.0
    container:
      resources:
        cpu: "2"
        memory: 4Gi
    env:
      AZURE_AI_MODEL_DEPLOYMENT_NAME: ${AZURE_AI_MODEL_DEPLOYMENT_NAME}
      PWPROXY_BEHIND_GATEWAY: "true"
