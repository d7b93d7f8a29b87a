"""PostgreSQL, MariaDB and Spark of the tests' own, on 127.0.0.1 with their data in /tmp.

The tests start and stop them. To keep them between runs, leave this running, and paste the lines
that it prints into the shell that runs the tests:

    python -m tests.databases.servers
"""

import importlib.util
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

HOST = "127.0.0.1"
_PATIENCE = 240
_IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0


class NotInstalledError(Exception):
    pass


@contextmanager
def postgres():
    psycopg = _module("psycopg")
    initdb = _program("initdb", "postgresql", *sorted(Path("/usr/lib/postgresql").glob("*/bin")))
    password, port = secrets.token_hex(8), _free_port()
    url = f"postgresql://tester:{password}@{HOST}:{port}/postgres"
    with _folder(unprivileged=True) as (folder, how):
        (folder / "password").write_text(password)
        (folder / "password").chmod(0o644)
        prepare = [initdb, "-D", "data", "-U", "tester", "--pwfile=password", "--no-sync"]
        _run([*prepare, "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"], how)
        serve = [initdb.with_name("postgres"), "-D", "data", "-h", HOST, "-p", port, "-F", "-k", ""]
        with _serving(serve, how, lambda: psycopg.connect(url).close(), signal.SIGINT):
            yield url


@contextmanager
def mysql():
    pymysql = _module("pymysql")
    server, port = _program("mariadbd", "mariadb-server", "/usr/sbin"), _free_port()
    with _folder(unprivileged=True) as (folder, how):
        common = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=8M"]
        prepare = [_program("mariadb-install-db", "mariadb-server"), *common, "--skip-test-db"]
        _run([*prepare, "--auth-root-authentication-method=socket"], how)
        password = secrets.token_hex(8)
        (folder / "start.sql").write_text(
            f"GRANT ALL ON *.* TO tester@'{HOST}' IDENTIFIED BY '{password}';\n"
        )
        (folder / "start.sql").chmod(0o644)
        serve = [server, *common, f"--bind-address={HOST}", f"--port={port}", "--skip-name-resolve"]
        serve += [f"--socket={folder}/socket", f"--init-file={folder}/start.sql"]
        # What Debian configures: text that equals another in any case, accents or trailing spaces.
        serve += ["--character-set-server=utf8mb4", "--collation-server=utf8mb4_general_ci"]
        login = {"host": HOST, "port": port, "user": "tester", "password": password}
        with _serving(serve, how, lambda: pymysql.connect(**login).close()):
            yield f"mysql://tester:{password}@{HOST}:{port}"


@contextmanager
def spark():
    home, port = Path(_module("pyspark").__file__).parent, _free_port()
    if not (home / "jars").is_dir():
        raise NotInstalledError("Spark's server is not installed: pip install pyspark")
    _program("java", "default-jre-headless")
    with _folder(unprivileged=False) as (folder, how):
        settings = {
            "connect.grpc.binding.address": HOST,
            "connect.grpc.binding.port": port,
            "driver.bindAddress": HOST,
            "driver.host": HOST,
            "driver.extraJavaOptions": f"-Djava.io.tmpdir={folder} -XX:TieredStopAtLevel=1",
            "local.dir": folder,
            "sql.warehouse.dir": folder / "tables",
            "sql.shuffle.partitions": 2,
            "ui.enabled": "false",
        }
        serve = [home / "bin/spark-submit", "--master", "local[2]", "--driver-memory", "1g"]
        serve += [f"--conf=spark.{name}={value}" for name, value in settings.items()]
        serve += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
        own = {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": HOST, "PYSPARK_PYTHON": sys.executable}
        how["env"] = os.environ | own
        with _serving(serve, how, lambda: socket.create_connection((HOST, port)).close()):
            yield f"sc://{HOST}:{port}"


SERVERS = {"postgres": postgres, "mysql": mysql, "spark": spark}


def variable(dialect):
    """It holds the URL of a server that is being kept."""
    return f"DTCORE_TEST_{dialect.upper()}"


def _module(name):
    if not importlib.util.find_spec(name):
        raise NotInstalledError(f"{name} is not installed: make test-databases installs it")
    return importlib.import_module(name)


def _program(name, package, *folders):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    if not found:
        raise NotInstalledError(f"{name} was not found. On Debian: apt install {package}")
    return Path(found).resolve()


def _free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


@contextmanager
def _folder(unprivileged):
    """A folder, and how to run a program in it. PostgreSQL and MariaDB refuse to run as root."""
    with tempfile.TemporaryDirectory(prefix="dtcore-server-", dir="/tmp") as name:
        how = {"cwd": name, "stdin": subprocess.DEVNULL, "stderr": subprocess.STDOUT}
        if unprivileged and _IS_ROOT:
            shutil.chown(name, "nobody")
            how["user"] = "nobody"
        yield Path(name), how


def _run(command, how):
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, **how)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout}")


@contextmanager
def _serving(command, how, connect, stop=signal.SIGTERM):
    log = Path(how["cwd"], "log")
    with log.open("w") as output:
        process = subprocess.Popen(list(map(str, command)), stdout=output, **how)
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `finally` runs
    try:
        deadline = time.monotonic() + _PATIENCE
        while not _succeeds(connect):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.2)
        yield
    finally:
        process.send_signal(stop)
        try:
            process.wait(30)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        signal.signal(signal.SIGTERM, before)


def _succeeds(connect):
    try:
        connect()
    except Exception:  # each driver has errors of its own
        return False
    return True


def main():
    with ExitStack() as running:
        for dialect, start in SERVERS.items():
            print(f"export {variable(dialect)}={running.enter_context(start())}", flush=True)
        print("# Ctrl+C stops them.", flush=True)
        try:
            while True:
                time.sleep(3600)
        except KeyboardInterrupt:
            pass


if __name__ == "__main__":
    main()
