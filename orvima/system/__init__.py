"""Everything that differs between Linux, macOS and Windows."""

from orvima.system.browsers import DEBUG_PIPE, browser_install_hint, browser_places, user_data_folders, with_debug_pipe
from orvima.system.console import discard_typeahead, interruptibly
from orvima.system.desktop import has_display
from orvima.system.folders import config_folder, full_disk, packaged_config_folders, private_folder, why_unusable
from orvima.system.platforms import MAC, WINDOWS
from orvima.system.processes import ProcessGroup, end_with_us, is_root, limit_memory, spawn_detached
from orvima.system.programs import install_hint, program_folders, speech_command

__all__ = [
    "DEBUG_PIPE",
    "MAC",
    "WINDOWS",
    "ProcessGroup",
    "browser_install_hint",
    "browser_places",
    "config_folder",
    "discard_typeahead",
    "end_with_us",
    "full_disk",
    "has_display",
    "install_hint",
    "interruptibly",
    "is_root",
    "limit_memory",
    "packaged_config_folders",
    "private_folder",
    "program_folders",
    "spawn_detached",
    "speech_command",
    "user_data_folders",
    "why_unusable",
    "with_debug_pipe",
]
