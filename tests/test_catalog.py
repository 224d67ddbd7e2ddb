"""The names that users and client configs rely on. One may be added, but none may go."""

from orvima.tools.catalog import tools_of

TARGET, EXPECT = "ref selector tab", "expect_url expect_text expect_count expect_for expect_timeout_ms"
PROMISED = {
    "browse": {
        "navigate": f"url tab {EXPECT}", "go_back": "tab", "go_forward": "tab", "reload": "tab",
        "snapshot": f"{TARGET} cursor max_chars", "find": "text selector tab", "extract": f"{TARGET} cursor max_chars",
        "screenshot": f"{TARGET} full_page", "click": f"{TARGET} {EXPECT} button count modifiers", "click_at": "x y tab",
        "hover": f"{TARGET} x y", "drag": TARGET, "fill": f"{TARGET} text", "type": f"{TARGET} text",
        "select": f"{TARGET} value", "press": "key tab", "scroll": f"{TARGET} direction", "wait": "ms",
        "wait_for": f"{TARGET} text network_idle timeout_ms", "dialog": "accept text tab", "open_tab": "url",
        "list_tabs": "", "switch_tab": "tab index", "close_tab": "tab index", "download": TARGET,
        "set_files": f"{TARGET} paths", "eval": "expression reason tab", "eval_audit": "", "console": "since limit",
        "network": "since limit", "batch": "steps", "read_many": "urls", "control": "action", "ask_human": "message",
    },
    "gate": {"classify": "tool args page_url", "describe_action": "tool args", "risk_concepts": "text"},
    "goal": {"list_recipes": "", "route": "goal", "run": "goal", "save_recipe": "name"},
    "dev": {"emulate": "width height mobile color_scheme locale timezone geolocation offline", "route": "pattern"},
    "vision": {
        "ocr": "image_path", "ocr_region": "image_path x y width height", "find_text": "image_path query",
        "describe": "image_path", "match_template": "image_path template_path", "detect_faces": "image_path",
        "compare_ocr": "image_path", "video_frames": "video_path", "video_ocr": "video_path",
        "video_scene_changes": "video_path", "ocr_screenshot": "tab",
    },
    "math": dict.fromkeys(("solve", "simplify", "derivative", "integral", "plot_data"), "expression"),
    "unit": {"convert": "value from_unit to_unit"},
    "science": {"constants": "name"},
    "voice": {"say": "text style play", "listen": "duration audio_path", "set_style": "style", "list_styles": ""},
    "youtube": {"transcript": "url language", "search": "query"},
    "music": {"search": "query", "play": "url"},
    "media": {"control": "action"},
    "mail": {"send": "to subject body", "read": "count"},
    "whatsapp": {"status": "", "list_chats": "", "read": "chat", "send": "to text", "react": "message_id emoji"},
}  # fmt: skip


def test_all_lists_every_tool_with_its_main_arguments():
    listed = {name: each.schema for name, each in tools_of(["all"]).items()}
    wanted = {f"{prefix}_{name}": set(args.split()) for prefix in PROMISED for name, args in PROMISED[prefix].items()}
    assert not wanted.keys() - listed.keys()
    for name, args in wanted.items():
        assert not args - listed[name].get("properties", {}).keys(), name
        assert args >= set(listed[name].get("required", ())), name
