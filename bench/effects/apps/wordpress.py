"""WordPress over MariaDB, for its administrator. Its mail goes to a sink, and it may reach no other host."""

from contextlib import contextmanager
from pathlib import Path

from bench.effects.apps.app import PASSWORD, App
from bench.effects.apps.install import PHP, copy_site, system_packages, unpacked_debs
from bench.effects.apps.mariadb import DATABASE, running_mariadb
from bench.effects.apps.processes import data_folder, free_port, php_server, run
from bench.effects.apps.stores import Files
from bench.effects.errand import click, fill, go, pause

_CONFIG = """<?php
define('DB_NAME', '{database}');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:{socket}');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', '{url}');
define('WP_SITEURL', '{url}');
define('WP_ENVIRONMENT_TYPE', 'local');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
"""
# The sign-in page empties its password field a moment after it loads.
_SIGN_IN = (
    go("../wp-login.php"),
    pause(300),
    fill("#user_login", "alice"),
    fill("#user_pass", PASSWORD),
    click("#wp-submit"),
)
_SIGNED_OUT = "#loginform, body.wp-embed-responsive:not(.logged-in, .wp-admin)"


@contextmanager
def running():
    system_packages(*PHP, "php-mysql", "php-gd", "libjs-underscore")
    root = unpacked_debs("wordpress", "wordpress-theme-twentytwentyone")
    with data_folder() as folder, running_mariadb(folder) as database:
        port, site, sink = free_port(), folder / "site", Files(folder / "sink")
        url = f"http://127.0.0.1:{port}"
        copy_site(root / "usr/share/wordpress", site)
        (site / "wp-config.php").write_text(_CONFIG.format(database=DATABASE, socket=database.socket, url=url))
        run("php", "-dsendmail_path=/bin/true", Path(__file__).with_name("wordpress_seed.php"), site, PASSWORD)
        with php_server(site, port, {"sendmail_path": f"'cat > {sink.folder}/$$.eml #'"}):
            app = App(f"{url}/wp-admin/", _SIGN_IN, _SIGNED_OUT, (database, sink))
            app.save()
            yield app
