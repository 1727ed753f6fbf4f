from kit.fixtures import *  # noqa: F403
