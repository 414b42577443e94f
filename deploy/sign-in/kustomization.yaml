# Adds sign-in to the stack on Kubernetes.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [kubernetes.yaml]
patches:
  - target: { kind: Deployment, name: news-agent-gateway }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value:
          name: NEWS_GATEWAY_SIGN_IN
          value: news-agent-sign-in.$(NAMESPACE).svc.cluster.local:4180
