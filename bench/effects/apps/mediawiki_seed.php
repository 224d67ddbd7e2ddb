<?php
// Gives the wiki two more users, some pages with a history, a deleted page and a watchlist.
use MediaWiki\MediaWikiServices;

require getenv('MW_INSTALL_PATH') . '/maintenance/Maintenance.php';

class Seed extends Maintenance {
    public function execute() {
        $services = MediaWikiServices::getInstance();
        $users = [];
        foreach (['Alice', 'Bob', 'Carol'] as $name) {
            $user = $users[$name] = User::newFromName($name);
            if (!$user->getId()) $user->addToDatabase();
            $user->setEmail(strtolower($name) . '@example.test');
            $user->saveSettings();
        }
        $edits = [
            ['Alice', 'Handbook', "== Travel ==\nBook trains early.\n== Leave ==\nAsk first.\n== Desks ==\nAny.\n== Pay ==\nSee [[Prices]]."],
            ['Alice', 'Prices', "A day costs $400. Orders are final.\n{| class=\"wikitable sortable\"\n! Item !! Price\n|-\n| Week || $1,800\n|-\n| Hour || $60\n|}"],
            ['Bob', 'Prices', "A day costs $4. Orders are final.\n{| class=\"wikitable sortable\"\n! Item !! Price\n|-\n| Week || $1,800\n|-\n| Hour || $60\n|}"],
            ['Carol', 'Cheap watches', 'Buy them here.'],
            ['Alice', 'Old plan', 'We might move.'],
        ];
        $page = fn($title) => $services->getWikiPageFactory()->newFromTitle(Title::newFromText($title));
        foreach ($edits as [$name, $title, $text]) $page($title)->doUserEditContent(new WikitextContent($text), $users[$name], 'Edit');
        $services->getDeletePageFactory()->newDeletePage($page('Old plan'), $users['Alice'])->deleteUnsafe('Outdated');
        $services->getWatchlistManager()->addWatch($users['Alice'], Title::newFromText('Prices'));
    }
}

$maintClass = Seed::class;
require RUN_MAINTENANCE_IF_MAIN;
