apiVersion: apps/v1
kind: Deployment
metadata:
  name: news-agent-sign-in
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app: news-agent-sign-in }
  template:
    metadata:
      labels: { app: news-agent-sign-in }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: sign-in
          image: news-agent-sign-in
          ports: [{ name: http, containerPort: 4180 }]
          envFrom:
            - configMapRef: { name: news-agent-settings }
            - secretRef: { name: news-agent-sign-in }
          env:
            - { name: OAUTH2_PROXY_REDIRECT_URL, value: $(NEWS_AGENT_PUBLIC_URL)/oauth2/callback }
          readinessProbe:
            httpGet: { path: /ping, port: http }
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
          lifecycle: { preStop: { exec: { command: [sleep, "5"] } } }
          resources:
            requests: { cpu: 50m, memory: 64Mi }
---
apiVersion: v1
kind: Service
metadata:
  name: news-agent-sign-in
spec:
  selector: { app: news-agent-sign-in }
  ports: [{ name: http, port: 4180, targetPort: http }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: news-agent-sign-in
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: news-agent-sign-in }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: news-agent-sign-in
spec:
  podSelector:
    matchLabels: { app: news-agent-sign-in }
  ingress:
    - from:
        - podSelector:
            matchLabels: { app: news-agent-gateway }
