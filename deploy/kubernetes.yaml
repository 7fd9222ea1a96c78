# The service on KubeRay, and the API beside it. See docs/deployment.md, which makes the
# secrets that this file names. Replace the image's name with the one that you pushed.
#
# The API faces the internet, so it gets only the first two:
#   chessboard-shared                 The DSN, and every setting that the fourth does not have
#   chessboard-postgres-certificates  Optional. They appear in /etc/chessboard.
#   chessboard-kafka-certificates     The same.
#   chessboard-service                CHESSBOARD_KAFKA_* and CHESSBOARD_CONSOLE_TOKEN
#   chessboard-ray                    Ray's token

apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: chessboard
spec:
  rayVersion: "2.61.0"
  authOptions: {mode: token, secretName: chessboard-ray}
  headGroupSpec:
    rayStartParams: {}
    template:
      metadata:
        labels: {app.kubernetes.io/component: chessboard-service}
      spec:
        automountServiceAccountToken: false
        # Or the Service chessboard-api would set CHESSBOARD_API_PORT to a URL in every pod.
        enableServiceLinks: false
        # The service is a Ray driver, which must see its node's processes, sockets and memory.
        shareProcessNamespace: true
        terminationGracePeriodSeconds: 60
        securityContext: &pod-security
          runAsNonRoot: true
          fsGroup: 10001
          seccompProfile: {type: RuntimeDefault}
        containers:
          # KubeRay gives the first container its command and its probes.
          - name: ray
            image: &image pin-chessboard:0.4.0
            securityContext: &container-security
              allowPrivilegeEscalation: false
              capabilities: {drop: [ALL]}
            env:
              # With its default health checks, Ray takes some 15 s to notice that a node has died.
              - {name: RAY_health_check_period_ms, value: "500"}
              - {name: RAY_health_check_timeout_ms, value: "3000"}
              - {name: RAY_health_check_failure_threshold, value: "4"}
            lifecycle:
              preStop:
                exec:
                  # Ray must outlive the service's drain.
                  command: [bash, -c, "while (: > /dev/tcp/127.0.0.1/8700); do sleep 1; done"]
            resources:
              requests: {cpu: "2", memory: 4Gi}
              limits: {memory: 4Gi}
            volumeMounts: &head-mounts
              - &certificates {name: certificates, mountPath: /etc/chessboard, readOnly: true}
              - {name: ray, mountPath: /tmp/ray}
              - {name: shared-mem, mountPath: /dev/shm}
          # A container and not a Ray job, because Kubernetes restarts it and Ray would not.
          - name: service
            image: *image
            command: [chessboard, run, --nodes, "3"]
            securityContext: *container-security
            envFrom:
              - secretRef: {name: chessboard-shared}
              - secretRef: {name: chessboard-service}
            env:
              - {name: RAY_ADDRESS, value: "127.0.0.1:6379"}
              - {name: RAY_AUTH_MODE, value: token}
              - name: RAY_AUTH_TOKEN
                valueFrom:
                  secretKeyRef: {name: chessboard-ray, key: auth_token}
            ports:
              - {name: http, containerPort: 8700}
            # A migration may take hours, and the port is silent while the nodes join. A start that
            # fails ends the process by itself.
            startupProbe:
              httpGet: {path: /readyz, port: http}
              periodSeconds: 5
              failureThreshold: 17280
            livenessProbe:
              httpGet: {path: /healthz, port: http}
              timeoutSeconds: 5
            readinessProbe:
              httpGet: {path: /readyz, port: http}
              timeoutSeconds: 5
            resources:
              requests: {cpu: 250m, memory: 512Mi}
              limits: {memory: 1Gi}
            volumeMounts: *head-mounts
        volumes:
          - &certificates-volume
            name: certificates
            projected:
              sources:
                - secret: {name: chessboard-postgres-certificates, optional: true}
                - secret: {name: chessboard-kafka-certificates, optional: true}
          - {name: ray, emptyDir: {}}
          - {name: shared-mem, emptyDir: {medium: Memory}}
  workerGroupSpecs:
    - groupName: workers
      replicas: 2
      minReplicas: 2
      maxReplicas: 2
      rayStartParams: {}
      template:
        spec:
          automountServiceAccountToken: false
          enableServiceLinks: false
          terminationGracePeriodSeconds: 60
          securityContext: *pod-security
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: kubernetes.io/hostname
              whenUnsatisfiable: ScheduleAnyway
              labelSelector:
                matchLabels: {ray.io/is-ray-node: "yes"}
          containers:
            - name: ray
              image: *image
              securityContext: *container-security
              lifecycle:
                preStop:
                  # When the whole cluster is deleted, its actors must outlive the service's drain.
                  exec: {command: [sleep, "45"]}
              resources:
                requests: {cpu: "2", memory: 3Gi}
                limits: {memory: 3Gi}
              volumeMounts: [*certificates]
          volumes: [*certificates-volume]
---
# The console and /metrics, which are most needed when the service is not ready.
apiVersion: v1
kind: Service
metadata:
  name: chessboard-console
spec:
  selector: {app.kubernetes.io/component: chessboard-service}
  publishNotReadyAddresses: true
  ports:
    - {name: http, port: 8700, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: chessboard-api
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/component: chessboard-api}
  template:
    metadata:
      labels: {app.kubernetes.io/component: chessboard-api}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: api
          image: pin-chessboard:0.4.0
          command: [chessboard, api]
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          envFrom:
            - secretRef: {name: chessboard-shared}
          lifecycle:
            preStop:
              # Requests still come for some seconds after a pod has been told to stop.
              exec: {command: [sleep, "10"]}
          ports:
            - {name: http, containerPort: 8701}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 6
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: certificates, mountPath: /etc/chessboard, readOnly: true}
      volumes:
        - name: certificates
          secret: {secretName: chessboard-postgres-certificates, optional: true}
---
apiVersion: v1
kind: Service
metadata:
  name: chessboard-api
spec:
  selector: {app.kubernetes.io/component: chessboard-api}
  ports:
    - {name: http, port: 8701, targetPort: http}
