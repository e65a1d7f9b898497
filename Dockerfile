# 3.11, because there the face detector also installs with its weights built in: a build that reaches no model hub works.
FROM python:3.11-slim AS build
ENV XDG_CACHE_HOME=/opt/lipspot/cache
COPY . /source
RUN python -m venv --without-pip /opt/lipspot
RUN python -m pip --python /opt/lipspot/bin/python install --no-cache-dir /source
RUN /opt/lipspot/bin/python -P -c "from worker import faces, overlap; faces.face_detector(); overlap.overlap_detector()"
RUN cp /source/docker/entrypoint /source/docker/healthcheck /opt/lipspot/bin/ && chmod -R a+rX /opt/lipspot

FROM python:3.11-slim
RUN groupadd --gid 10001 lipspot && useradd --uid 10001 --gid 10001 --no-create-home --home-dir /data lipspot \
    && install -d -m 700 -o lipspot -g lipspot /data
COPY --from=build /opt/lipspot /opt/lipspot
ENV PATH=/opt/lipspot/bin:$PATH XDG_CACHE_HOME=/opt/lipspot/cache LIPSPOT_DATA_DIR=/data
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=30s CMD ["healthcheck"]
ENTRYPOINT ["entrypoint"]
CMD ["serve", "--host", "0.0.0.0"]
