apiVersion: apps/v1
kind: Deployment
metadata:
  name: news-agent-tools
spec:
  replicas: 1
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app: news-agent-tools }
  template:
    metadata:
      labels: { app: news-agent-tools }
    spec:
      containers:
        - name: tools
          image: news-agent
          command: [news-tools, --http, --host, 0.0.0.0, --port, "8000"]
          ports: [{ name: http, containerPort: 8000 }]
          envFrom:
            - configMapRef: { name: news-agent-settings }
            - secretRef: { name: news-agent-tools, optional: true }
          env:
            - name: NEWS_TOOLS_TOKEN
              valueFrom:
                secretKeyRef: { name: news-agent, key: NEWS_TOOLS_TOKEN }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: { cpu: 500m, memory: 512Mi }
          volumeMounts:
            - { name: cache, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: cache, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: news-agent-tools
spec:
  selector: { app: news-agent-tools }
  ports: [{ name: http, port: 8000, targetPort: http }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: news-agent-tools
spec:
  podSelector:
    matchLabels: { app: news-agent-tools }
  ingress:
    - from:
        - podSelector:
            matchLabels: { app: news-agent-replicas }
