"""Starting or joining a Ray cluster. Two of Ray's habits have no setting, so they are patched."""

import logging
import os
import secrets

from rapback.engine.schemas.errors import SetupError

_STORE = 256 * 2**20
"""Only requests and answers pass through Ray, which would otherwise claim 30% of the memory."""


def prepare(own: bool) -> None:
    """Call before Ray is imported, which is when it reads these. An own cluster is private."""
    # A late call during the shutdown would otherwise start a new cluster, with Ray's defaults.
    os.environ.update(RAY_ENABLE_AUTO_CONNECT="0", RAY_USAGE_STATS_ENABLED="0")
    # It takes SIGTERM for a crash.
    os.environ["RAY_DISABLE_FAILURE_SIGNAL_HANDLER"] = "1"
    if own:
        os.environ.update(
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # On any system, this means loopback.
            RAY_worker_niceness="0",  # Or any other busy process would starve the replicas.
            # Whoever can call Ray can run code, and other users can reach loopback.
            RAY_AUTH_MODE="token",
            RAY_AUTH_TOKEN=secrets.token_hex(),
        )


def start(cpus: int, least_gpus: int) -> None:
    import ray
    from ray._private import ray_constants
    from ray._private.node import Node

    if ray_constants.ENABLE_RAY_CLUSTER:
        raise SetupError("Ray was imported too early to keep it on loopback: use `rapback serve`.")
    # Even with the dashboard and statistics off, that server asks cloud metadata addresses.
    _replace(Node, "start_api_server", lambda node, **_: setattr(node, "_webui_url", ""))
    try:
        ray.init(
            "local",
            num_cpus=cpus,
            include_dashboard=False,
            object_store_memory=_STORE,
            logging_level=logging.ERROR,
        )
    except Exception as error:  # Ray raises the bare class.
        raise SetupError(f"Ray could not start, and its logs say why. {error}") from error
    if (found := ray.cluster_resources().get("GPU", 0)) < least_gpus:
        raise SetupError(f"Those replicas need {least_gpus} GPUs, and there are {found:.0f}.")


def join(address: str) -> None:
    import ray

    try:
        ray.init(address, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise SetupError(f"No Ray cluster answers at {address}: check --ray-address.") from error


def leave(application: str | None) -> None:
    """Take an application off someone else's cluster. One's own ends as a whole."""
    import ray
    from ray import serve

    if application and ray.is_initialized():
        serve.delete(application)
    ray.shutdown()


def narrow_replica_port() -> None:
    """Serve opens a port for each replica on every interface. Keep it to the node's address."""
    import ray
    from ray._common.network_utils import build_address
    from ray.serve._private import replica

    bind, address = replica.add_port_to_grpc_server, ray.util.get_node_ip_address()
    port = build_address(address, 0)
    _replace(replica, "add_port_to_grpc_server", lambda server, _: bind(server, port))


def _replace(owner: object, name: str, replacement: object) -> None:
    if not hasattr(owner, name):
        raise SetupError("This version of Ray is not supported: install rapback's `ray` extra.")
    setattr(owner, name, replacement)
