# From the repository's root: docker build -f deploy/Dockerfile -t arboracle .

ARG RUST_IMAGE=rust:1-bookworm
FROM ${RUST_IMAGE} AS build
WORKDIR /source
COPY . .
RUN sh deploy/assemble.sh /image

FROM scratch
COPY --from=build /image/arboracle /usr/bin/arboracle
COPY --from=build --chown=65532:65532 /image/data /data
USER 65532:65532
WORKDIR /data
VOLUME /data
ENV ARBORACLE_DATA=/data ARBORACLE_LISTEN=0.0.0.0:50051
EXPOSE 50051
HEALTHCHECK --interval=5s --timeout=3s CMD ["arboracle", "health"]
ENTRYPOINT ["arboracle"]
CMD ["serve"]
