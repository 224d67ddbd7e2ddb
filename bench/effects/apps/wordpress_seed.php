<?php
// Installs WordPress with a few posts, comments and users. Takes its folder and the administrator's password.
define('WP_INSTALLING', true);
require $argv[1] . '/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

// The installer would ask the site, which is not yet served, whether it has pretty addresses.
add_filter('pre_http_request', fn() => new WP_Error('offline'));
wp_install('Field Notes', 'alice', 'alice@example.test', false, '', $argv[2]);
switch_theme('twentytwentyone');
wp_set_current_user(1);
wp_insert_user(['user_login' => 'bob', 'user_email' => 'bob@example.test', 'user_pass' => $argv[2], 'role' => 'author']);
wp_insert_term('Travel', 'category');

$posts = [10 => ['Spring walk', 'publish'], 11 => ['Summer plans', 'draft'], 12 => ['Old news', 'trash']];
foreach (range(13, 17) as $id) {
    $posts[$id] = ["Diary $id", 'publish'];
}
foreach ($posts as $id => [$title, $status]) {
    wp_insert_post([
        'import_id' => $id,
        'post_title' => $title,
        'post_status' => $status,
        'post_content' => '<!-- wp:paragraph --><p>It rained.</p><!-- /wp:paragraph -->',
        'post_date' => date('Y-m-d H:i:s', time() - $id * 86400),
    ]);
}
foreach (['Carol' => 1, 'Dave' => 0] as $author => $approved) {
    wp_insert_comment([
        'comment_post_ID' => 10,
        'comment_author' => $author,
        'comment_content' => 'What a view.',
        'comment_approved' => $approved,
    ]);
}
update_user_meta(1, 'edit_post_per_page', 6);
update_user_meta(1, 'wp_persisted_preferences', ['core/edit-post' => ['welcomeGuide' => false], '_modified' => date('c')]);
