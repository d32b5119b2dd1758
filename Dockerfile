ARG NODE_VERSION=24

FROM node:${NODE_VERSION}-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm run build && npm pack --ignore-scripts --pack-destination /tmp
RUN npm install --global --prefix /opt/deedbook /tmp/deedbook-*.tgz

# The image holds no PostgreSQL: give it DATABASE_URL, as compose.yaml does.
FROM node:${NODE_VERSION}-bookworm-slim
COPY --from=build /opt/deedbook /opt/deedbook
RUN install -d -o node -g node -m 700 /data
ENV PATH=/opt/deedbook/bin:$PATH DEEDBOOK_HOME=/data HOST=0.0.0.0 PORT=3000 NODE_OPTIONS=--max-semi-space-size=32
USER node
VOLUME /data
EXPOSE 3000
HEALTHCHECK --start-period=30s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/healthz`).then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["deedbook"]
CMD ["serve"]
