FROM python:3.14-slim

# Dependencies first, so that a change to the code does not install them again.
COPY requirements.txt /src/
RUN pip install --no-cache-dir --requirement /src/requirements.txt
COPY . /src
RUN pip install --no-cache-dir --no-deps /src \
    && useradd --create-home --uid 1000 tidychat \
    && install --directory --owner tidychat --mode 700 /data

ENV TIDYCHAT_DATA_DIR=/data HF_HOME=/data/models PYTHONUNBUFFERED=1
USER tidychat
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
CMD ["tidychat", "serve", "--host", "0.0.0.0"]
