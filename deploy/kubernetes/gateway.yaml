apiVersion: apps/v1
kind: Deployment
metadata:
  name: news-agent-gateway
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app: news-agent-gateway }
  template:
    metadata:
      labels: { app: news-agent-gateway }
    spec:
      # Time for open streams to end. Their clients rejoin if they do not.
      terminationGracePeriodSeconds: 120
      containers:
        - name: gateway
          image: nginxinc/nginx-unprivileged:1.30-alpine
          command: [sh, /deploy/gateway.sh]
          ports: [{ name: http, containerPort: 8080 }]
          envFrom:
            - configMapRef: { name: news-agent-settings }
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef: { fieldPath: metadata.namespace }
            # The whole name, because nginx uses no search domains.
            - name: NEWS_GATEWAY_REPLICAS
              value: news-agent-replicas.$(NAMESPACE).svc.cluster.local:8080
            - { name: NEWS_GATEWAY_RESOLVER, value: system }
            - name: NEWS_GATEWAY_SECRET
              valueFrom:
                secretKeyRef: { name: news-agent, key: NEWS_GATEWAY_SECRET }
            - name: NEWS_GATEWAY_KEYS
              valueFrom:
                secretKeyRef: { name: news-agent, key: NEWS_GATEWAY_KEYS, optional: true }
          readinessProbe:
            tcpSocket: { port: http }
            periodSeconds: 5
          resources:
            requests: { cpu: 50m, memory: 64Mi }
          volumeMounts:
            - { name: deploy, mountPath: /deploy }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: deploy, configMap: { name: news-agent-gateway } }
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: news-agent
spec:
  selector: { app: news-agent-gateway }
  ports: [{ name: http, port: 80, targetPort: http }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: news-agent-gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: news-agent-gateway }
