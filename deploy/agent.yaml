# The agent, for Foundry tools that read it from a file of its own. azure.yaml says the same.
kind: hosted
name: pwproxy-agent
description: Does a task in a web browser.
protocols:
  - protocol: responses
    version: 2.0.0
resources:
  cpu: "2"
  memory: 4Gi
# Foundry sets FOUNDRY_PROJECT_ENDPOINT itself.
environment_variables:
  - name: AZURE_AI_MODEL_DEPLOYMENT_NAME
    value: ${AZURE_AI_MODEL_DEPLOYMENT_NAME}
  - name: PWPROXY_BEHIND_GATEWAY
    value: "true"
