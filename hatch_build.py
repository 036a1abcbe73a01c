"""Gives the package its dependencies. No environment marker can tell musl from glibc, so the build looks."""

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.tags import platform_tags


class Dependencies(MetadataHookInterface):
    def update(self, metadata):
        is_musl = any(tag.startswith("musllinux") for tag in platform_tags())
        metadata["dependencies"] = self.config["dependencies"] + ([] if is_musl else self.config["except-on-musl"])
