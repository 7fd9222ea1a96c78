# One image for the service, the API and Ray's nodes. See docs/deployment.md.

FROM python:3.11-slim-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends binutils
WORKDIR /src
COPY . .
RUN python -m venv /opt/chessboard \
    && /opt/chessboard/bin/pip install --no-cache-dir --constraint constraints.txt . \
    && /opt/chessboard/bin/pip uninstall --yes pip setuptools
# Drop what nothing here loads. The bytecode stays, because the image's user could not write it.
# So do the symbols of Ray's core, which name the frames in the log of a crash.
RUN cd /opt/chessboard/lib/python3.11/site-packages \
    && rm -r ray/jars ray/rllib ray/dashboard/client/build/static/js/*.map \
    && find . -name '*.so' ! -name _raylet.so ! -path './ray/core/*' -exec strip --strip-unneeded {} +

FROM python:3.11-slim-bookworm
COPY --from=build /opt/chessboard /opt/chessboard
# Without this file, a Ray head asks the clouds' metadata addresses where it is running.
RUN useradd --uid 10001 --user-group --create-home chessboard \
    && echo 'provider: {type: local}' > /home/chessboard/ray_bootstrap_config.yaml
USER 10001:10001
WORKDIR /home/chessboard
ENV PATH=/opt/chessboard/bin:$PATH \
    HOME=/home/chessboard \
    RAY_USAGE_STATS_ENABLED=0 \
    RAY_USAGE_STATS_REPORT_URL=nowhere \
    RAY_worker_niceness=0 \
    CHESSBOARD_HTTP_HOST=0.0.0.0 \
    CHESSBOARD_API_HOST=0.0.0.0
EXPOSE 8700 8701
CMD ["chessboard", "run"]
