# The lab, served to a browser. Build this in an unpacked bundle, or in the checkout, which takes far longer:
#
#   docker build --platform linux/amd64 -t stridelab -f Containerfile .
#   docker run --platform linux/amd64 --rm -it -p 127.0.0.1:8642:8080 -v stridelab:/home/student stridelab
#
# Keep the 127.0.0.1, which stops other machines from reaching the port. docs/setup.md has the details.

FROM debian:12-slim AS base
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates curl make socat tini \
 && rm -rf /var/lib/apt/lists/*

FROM base AS bundle
COPY . /source
RUN if [ -e /source/CMakeLists.txt ]; then \
      apt-get update && apt-get install --yes --no-install-recommends python3 \
      && /source/lab bundle /packed --level 0 \
      && mkdir /opt/stridelab && tar xf /packed/*.tar -C /opt/stridelab --strip-components=1; \
    else \
      mv /source /opt/stridelab && chmod -R a+rX /opt/stridelab; \
    fi

FROM base
COPY --from=bundle /opt/stridelab /opt/stridelab
RUN ln -s /opt/stridelab/bin/stridelab /usr/local/bin/stridelab \
 && useradd --create-home --shell /bin/bash student
USER student
WORKDIR /home/student
ENV LANG=C.UTF-8
EXPOSE 8080
ENTRYPOINT ["tini", "-g", "--"]
CMD ["/opt/stridelab/libexec/serve-in-container"]
