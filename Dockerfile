ARG PYTHON_VERSION=3.11

FROM python:${PYTHON_VERSION}-slim AS build
WORKDIR /src
COPY . .
RUN python -m venv --without-pip /opt/broker \
    && pip --python /opt/broker install --no-cache-dir --constraint constraints.txt .

FROM python:${PYTHON_VERSION}-slim
# No VOLUME: in a pod with a read-only root, /data must stay read-only.
# Not 700: where a cluster assigns another user, the command line must be able to see that /data has no files.
RUN groupadd --gid 10001 broker && useradd --uid 10001 --gid broker --home-dir /data broker \
    && install -d -m 711 -o broker -g broker /data
COPY --from=build /opt/broker /opt/broker
ENV PATH=/opt/broker/bin:$PATH BROKER_DATA_DIR=/data
# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
EXPOSE 8080
ENTRYPOINT ["broker"]
CMD ["serve", "--host=0.0.0.0"]
