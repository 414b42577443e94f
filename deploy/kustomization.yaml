# The stack on Kubernetes, less its database. docs/kubernetes.md shows how to use it as a base.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs: { app.kubernetes.io/name: news-agent }
resources:
  - kubernetes/gateway.yaml
  - kubernetes/replicas.yaml
  - kubernetes/tools.yaml
configMapGenerator:
  - name: news-agent-gateway
    files: [gateway.sh, nginx.conf]
  # Every container reads these. An overlay adds to them with `behavior: merge`.
  - name: news-agent-settings
    literals: [NEWS_AGENT_GROUPS_HEADER=X-User-Groups]
patches:
  - path: kubernetes/confined.yaml
    target: { kind: Deployment }
