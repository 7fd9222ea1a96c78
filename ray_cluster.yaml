# The service on your own hosts, through Ray's cluster launcher. See docs/deployment.md.
#
#   pip wheel --no-deps --wheel-dir dist . && cp constraints.txt dist
#   ray up ray_cluster.yaml --disable-usage-stats
#
# Fill in `provider` and `auth`. The settings, secrets included, are in ~/chessboard.env on the head.

cluster_name: pin-chessboard

provider:
  type: local
  head_ip: HEAD_ADDRESS
  worker_ips: [WORKER_1_ADDRESS, WORKER_2_ADDRESS]

auth:
  ssh_user: chessboard
  ssh_private_key: ~/.ssh/chessboard

auth_mode: token

file_mounts:
  ~/chessboard/dist: ./dist

setup_commands:
  - python3 -m venv ~/chessboard/venv
  # The first call brings the dependencies; the second replaces a build with the same version.
  - ~/chessboard/venv/bin/pip install --constraint ~/chessboard/dist/constraints.txt ~/chessboard/dist/*.whl
  - ~/chessboard/venv/bin/pip install --force-reinstall --no-deps ~/chessboard/dist/*.whl

# The launcher's default commands first end every Ray process on the host, ours or not. Here a lock
# keeps a second `ray up` from starting a node twice, and node.pid names the process to end.
# Ray would run the actors at nice 15, so that they starve first when a host is short of CPU.
head_start_ray_commands:
  # With its default health checks, Ray takes some 15 s to notice that a node has died. By default
  # it also kills a job 3 s after asking it to stop, which is too soon for the service to drain.
  # The default autoscaler, v2, starts one worker too few on a `local` provider.
  - >-
    (trap '' HUP; RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=nowhere RAY_enable_autoscaler_v2=0
    RAY_health_check_period_ms=500 RAY_health_check_timeout_ms=3000 RAY_health_check_failure_threshold=4
    RAY_JOB_STOP_WAIT_TIME_S=45
    RAY_worker_niceness=0 setsid flock --nonblock --no-fork ~/chessboard/node.lock
    sh -c 'echo $$ > ~/chessboard/node.pid; exec "$@"' node
    ~/chessboard/venv/bin/ray start --block --head --port=6379 --disable-usage-stats
    --autoscaling-config=~/ray_bootstrap_config.yaml
    < /dev/null >> ~/chessboard/node.log 2>&1 &)
  - >-
    timeout 120 sh -c 'until ~/chessboard/venv/bin/ray job list --address=http://127.0.0.1:8265;
    do sleep 1; done' > /dev/null 2>&1
  # The workers join only after this, and the service places its actors when it starts.
  - >-
    ! flock --nonblock ~/chessboard/service.lock true ||
    ~/chessboard/venv/bin/ray job submit --address=http://127.0.0.1:8265 --no-wait --
    sh -c 'set -a && . ~/chessboard.env &&
    exec flock --nonblock --no-fork ~/chessboard/service.lock ~/chessboard/venv/bin/chessboard run --nodes 3'

worker_start_ray_commands:
  - >-
    (trap '' HUP; RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=nowhere
    RAY_worker_niceness=0 setsid flock --nonblock --no-fork ~/chessboard/node.lock
    sh -c 'echo $$ > ~/chessboard/node.pid; exec "$@"' node
    ~/chessboard/venv/bin/ray start --block --address=$RAY_HEAD_IP:6379 --disable-usage-stats
    < /dev/null >> ~/chessboard/node.log 2>&1 &)
