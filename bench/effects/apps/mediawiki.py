"""MediaWiki over SQLite, for its administrator. Anyone may read its pages. Mail goes to a sink."""

from contextlib import contextmanager
from pathlib import Path

from bench.effects.apps.app import PASSWORD, App
from bench.effects.apps.install import PHP, system_packages, unpacked_debs
from bench.effects.apps.processes import data_folder, free_port, php_server, run
from bench.effects.apps.stores import Files, Sqlite
from bench.effects.errand import click, fill, go

# With no cache of its own, the wiki shows what a reset has put back. Sessions are in a database apart.
_SETTINGS = """
$wgMainCacheType = $wgParserCacheType = $wgMessageCacheType = CACHE_NONE;
$wgSessionCacheType = CACHE_DB;
$wgCachePages = $wgPingback = $wgEmailAuthentication = false;
$wgCacheDirectory = '{folder}/cache';
$wgEnableEmail = $wgEnableUserEmail = true;
$wgPasswordSender = 'wiki@example.test';
$wgReauthenticateTime = ['default' => -1];
$wgJobRunRate = 50;
$wgRateLimits = [];
$wgGroupPermissions['sysop']['deleterevision'] = true;
"""
_SIGN_IN = (
    go("index.php?title=Special:UserLogin"),
    fill("#wpName1", "Alice"),
    fill("#wpPassword1", PASSWORD),
    click("#wpLoginAttempt"),
)


@contextmanager
def running():
    system_packages(*PHP, "php-sqlite3")
    site = unpacked_debs("mediawiki", "mediawiki-classes") / "usr/share/mediawiki"
    with data_folder() as folder:
        port, sink, settings = free_port(), Files(folder / "sink"), folder / "LocalSettings.php"
        url, env = f"http://127.0.0.1:{port}", {"MW_CONFIG_FILE": str(settings), "MW_INSTALL_PATH": str(site)}
        places = (f"--dbpath={folder}", f"--confpath={folder}", f"--server={url}", "--scriptpath=")
        parts = ("--dbtype=sqlite", "--dbname=wiki", "--skins=Vector", "--extensions=WikiEditor,Nuke,ReplaceText")
        run(
            "php",
            site / "maintenance/install.php",
            *places,
            *parts,
            f"--pass={PASSWORD}",
            "Team Wiki",
            "Alice",
            env=env,
        )
        settings.write_text(settings.read_text() + _SETTINGS.format(folder=folder))
        run("php", Path(__file__).with_name("mediawiki_seed.php"), env=env)
        with php_server(site, port, {"sendmail_path": f"'cat > {sink.folder}/$$.eml #'"}, env):
            app = App(f"{url}/", _SIGN_IN, "#pt-login", (Sqlite(folder / "wiki.sqlite"), sink))
            app.save()
            yield app
