# oauth2-proxy with its configuration. It is conda-forge's build, which the tests also run.
FROM mambaorg/micromamba:2 AS build
RUN micromamba create --yes --prefix /tmp/env --channel conda-forge 'oauth2-proxy=7' ca-certificates

FROM busybox:stable
COPY --from=build /tmp/env/bin/oauth2-proxy /bin/oauth2-proxy
COPY --from=build /tmp/env/ssl/cacert.pem /etc/ssl/certs/ca-certificates.crt
COPY --chmod=644 oauth2-proxy.cfg /etc/oauth2-proxy.cfg
ENV OAUTH2_PROXY_HTTP_ADDRESS=0.0.0.0:4180
USER 10002
EXPOSE 4180
HEALTHCHECK --interval=5s --start-period=30s CMD ["wget", "-q", "-O", "/dev/null", "http://127.0.0.1:4180/ping"]
ENTRYPOINT ["oauth2-proxy", "--config", "/etc/oauth2-proxy.cfg"]
