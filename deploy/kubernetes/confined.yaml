# What every pod has in common.
- op: add
  path: /spec/template/spec/automountServiceAccountToken
  value: false
# Otherwise each Service adds variables, such as NEWS_AGENT_PORT=tcp://…, that look like settings.
- op: add
  path: /spec/template/spec/enableServiceLinks
  value: false
- op: add
  path: /spec/template/spec/containers/0/securityContext
  value:
    runAsNonRoot: true
    readOnlyRootFilesystem: true
    allowPrivilegeEscalation: false
    capabilities: { drop: [ALL] }
    seccompProfile: { type: RuntimeDefault }
# Serve until the pod has left the Service's endpoints.
- op: add
  path: /spec/template/spec/containers/0/lifecycle
  value: { preStop: { exec: { command: [sleep, "5"] } } }
