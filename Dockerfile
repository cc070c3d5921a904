ARG PYTHON_VERSION=3.11

FROM python:${PYTHON_VERSION}-slim AS build
WORKDIR /src
COPY . .
RUN python -m venv --without-pip /opt/broker \
    && pip --python /opt/broker install --no-cache-dir --constraint constraints.txt .

FROM python:${PYTHON_VERSION}-slim
# /data is not a VOLUME, because it must stay read-only in a pod with a read-only root filesystem.
# Its mode is 711, so that the command line can check for its files under a user id that the cluster assigns.
RUN groupadd --gid 10001 broker && useradd --uid 10001 --gid broker --home-dir /data broker \
    && install -d -m 711 -o broker -g broker /data
COPY --from=build /opt/broker /opt/broker
ENV PATH=/opt/broker/bin:$PATH BROKER_DATA_DIR=/data
# The user is numeric, so that Kubernetes can verify runAsNonRoot.
USER 10001:10001
EXPOSE 8080
ENTRYPOINT ["broker"]
CMD ["serve", "--host=0.0.0.0"]
