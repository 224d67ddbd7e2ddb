"""Everything that differs between Linux, macOS and Windows."""

from orvima.system.browsers import (
    DEBUG_PIPE,
    browser_flags,
    browser_has_profile,
    browser_install_hint,
    browser_places,
    clear_profile_lock,
    flatpak_places,
    sandbox_folder,
    sandbox_reaches,
    unreadable_data_hint,
    user_data_folders,
    with_debug_pipe,
)
from orvima.system.console import discard_typeahead, interruptibly
from orvima.system.desktop import BUS, SESSION_VARIABLES, has_display, session_variables
from orvima.system.folders import (
    config_folder,
    full_disk,
    hides_writes,
    packaged_config_folders,
    private_folder,
    why_unusable,
)
from orvima.system.key_stores import BASIC_STORE, KEY_STORE_CHOICE, desktops_keyring, key_store_title, keyrings_on
from orvima.system.platforms import MAC, WINDOWS, is_intel_mac
from orvima.system.processes import ProcessGroup, end_with_us, interrupt, is_root, limit_memory, spawn_detached
from orvima.system.programs import install_hint, program_folders, speech_command

__all__ = [
    "BASIC_STORE",
    "BUS",
    "DEBUG_PIPE",
    "KEY_STORE_CHOICE",
    "MAC",
    "SESSION_VARIABLES",
    "WINDOWS",
    "ProcessGroup",
    "browser_flags",
    "browser_has_profile",
    "browser_install_hint",
    "browser_places",
    "clear_profile_lock",
    "config_folder",
    "desktops_keyring",
    "discard_typeahead",
    "end_with_us",
    "flatpak_places",
    "full_disk",
    "has_display",
    "hides_writes",
    "install_hint",
    "interrupt",
    "interruptibly",
    "is_intel_mac",
    "is_root",
    "key_store_title",
    "keyrings_on",
    "limit_memory",
    "packaged_config_folders",
    "private_folder",
    "program_folders",
    "sandbox_folder",
    "sandbox_reaches",
    "session_variables",
    "spawn_detached",
    "speech_command",
    "unreadable_data_hint",
    "user_data_folders",
    "why_unusable",
    "with_debug_pipe",
]
