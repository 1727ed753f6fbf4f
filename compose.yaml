services:
  engine:
    build: .
    restart: unless-stopped
    environment:
      RAPBACK_ENGINE_TOKEN: ${RAPBACK_ENGINE_TOKEN:?Set it in .env, to any long random text}
      # Passed on from .env, where they are set.
      RAPBACK_GUEST_URL:
      RAPBACK_GUEST_MODEL:
      RAPBACK_GUEST_KEY:
      RAPBACK_GUEST_DEFAULT:
      RAPBACK_GUEST_DRAFTS:
      RAPBACK_GUEST_ROUNDS:
      RAPBACK_GUEST_CALLS_PER_VERSE:
      RAPBACK_GUEST_CALLS_PER_DAY:
      RAPBACK_GUEST_TIMEOUT:
      RAPBACK_GUEST_SPARE_TOKENS:
    volumes:
      - models:/home/rapback/.cache
      - voices:/home/rapback/.local/share/rapback

  bot:
    build: .
    command: [bot]
    restart: unless-stopped
    # The image's check is the engine's; the bot listens on no port.
    healthcheck:
      disable: true
    environment:
      DISCORD_TOKEN: ${DISCORD_TOKEN:?Set it in .env, from the Discord Developer Portal}
      RAPBACK_ENGINE_URL: http://engine:8750
      RAPBACK_ENGINE_TOKEN: ${RAPBACK_ENGINE_TOKEN}
      RAPBACK_DATABASE_URL: postgresql://rapback@database/rapback
      # Apart from the URL, where some characters would need escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - bot:/home/rapback/.local/share/rapback
    depends_on:
      engine:
        condition: service_healthy
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: rapback
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env, to any long random text}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, rapback]
      interval: 5s
      retries: 20
    volumes:
      - database:/var/lib/postgresql/data

volumes:
  bot:
  database:
  models:
  voices:
