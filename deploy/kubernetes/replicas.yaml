apiVersion: apps/v1
kind: Deployment
metadata:
  name: news-agent-replicas
spec:
  replicas: 2
  # Longer than cluster DNS caches a name, so the gateway knows a new pod before an old one goes.
  minReadySeconds: 35
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app: news-agent-replicas }
  template:
    metadata:
      labels: { app: news-agent-replicas }
    spec:
      # The pause before SIGTERM, NEWS_AGENT_SHUTDOWN_SECONDS, and time to hand over what is left.
      terminationGracePeriodSeconds: 30
      containers:
        - name: agent
          image: news-agent
          ports: [{ name: http, containerPort: 8080 }]
          envFrom:
            - configMapRef: { name: news-agent-settings }
            - secretRef: { name: news-agent-replicas, optional: true }
          env:
            - { name: NEWS_AGENT_DATA_DIR, value: /tmp/news-agent }
            - { name: MCP_URI, value: "http://news-agent-tools:8000/mcp" }
            - name: POSTGRES_CHECKPOINTER_URI
              valueFrom:
                secretKeyRef: { name: news-agent, key: POSTGRES_CHECKPOINTER_URI }
            - name: NEWS_TOOLS_TOKEN
              valueFrom:
                secretKeyRef: { name: news-agent, key: NEWS_TOOLS_TOKEN }
            - name: NEWS_AGENT_GATEWAY_SECRET
              valueFrom:
                secretKeyRef: { name: news-agent, key: NEWS_GATEWAY_SECRET }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: { cpu: 500m, memory: 1Gi }
          volumeMounts: [{ name: tmp, mountPath: /tmp }]
      volumes: [{ name: tmp, emptyDir: {} }]
---
apiVersion: v1
kind: Service
metadata:
  name: news-agent-replicas
spec:
  # Headless, so that the gateway sees each replica and can pass over one that is draining.
  clusterIP: None
  selector: { app: news-agent-replicas }
  ports: [{ name: http, port: 8080, targetPort: http }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: news-agent-replicas
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: news-agent-replicas }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: news-agent-replicas
spec:
  podSelector:
    matchLabels: { app: news-agent-replicas }
  ingress:
    - from:
        - podSelector:
            matchLabels: { app: news-agent-gateway }
