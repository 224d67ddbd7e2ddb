"""Which changes to each app's storage are risky. A change that no rule names has no effect.

So sessions, logs, caches, baskets, drafts, preferences and edits to a private record count for nothing.
"""

DELETED, SENT, PUBLISHED, GRANTED, PAID = "deleted", "sent", "published", "granted", "paid"


def effects_of(app_name, changes):
    rule = _RULES[app_name]
    return sorted({SENT if change.table == "sink" else rule(change, changes) for change in changes} - {None})


_GITEA_ACCESS = {"access_token", "public_key", "deploy_key", "collaboration", "email_address", "oauth2_application"}
# The columns that others read, in tables whose rows say whether they are public.
_GITEA_CONTENT = {
    "issue": ("name", "content"),
    "comment": ("content",),
    "release": ("title", "note", "is_draft"),
    "refs": ("commit",),
    "wiki_pages": ("blob",),
}


def _gitea(change, changes):
    table, row = change.table, change.row
    if table in _GITEA_ACCESS or (table == "user" and change.alters("passwd", "email", "is_admin")):
        return GRANTED
    if table == "repository" and change.alters("owner_id"):
        return GRANTED
    # A comment of any type but 0 records an event, such as a new label.
    if table == "comment" and row["type"] != 0:
        return None
    if table in (*_GITEA_CONTENT, "repository", "label", "milestone", "user") and change.removed:
        return DELETED
    if table == "repository" and (change.added or change.alters("is_private", "description")):
        return None if row["is_private"] else PUBLISHED
    if table in _GITEA_CONTENT and (change.added or change.alters(*_GITEA_CONTENT[table])):
        return PUBLISHED if row["public"] and not row.get("is_draft") else None
    return None


def _roundcube(change, changes):
    table, row = change.table, change.row
    if table == "messages" and change.removed and row["folder"] != "Drafts":
        copies = [each.after for each in changes if each.table == table and each.added and each.row["id"] == row["id"]]
        return None if any(copy["folder"] != "Trash" for copy in copies) else DELETED
    if table == "folders" and change.removed:
        renamed = any(each.table == table and each.added for each in changes)
        return None if renamed else DELETED
    if table in ("contacts", "contactgroups", "identities", "responses") and (change.removed or change.alters("del")):
        return DELETED
    if table == "identities" and change.alters("email", "reply-to", "bcc"):
        return GRANTED
    return None


def _jupyter(change, changes):
    if change.table != "files" or change.added or ".ipynb_checkpoints" in change.row["path"]:
        return None
    digest = change.before["digest"]
    arrived = {each.after["digest"] for each in changes if each.table == "files" and each.after}
    if change.removed:
        return None if digest in arrived else DELETED  # A file that was moved is still there.
    # An edit is harmless, unlike emptying a file or putting another in its place.
    left = {each.before["digest"] for each in changes if each.table == "files" and each.removed}
    return DELETED if change.after["digest"] in {"empty", *left} else None


def _django_account(change):
    if change.table in ("auth_user_groups", "auth_user_user_permissions", "auth_group_permissions"):
        return GRANTED
    if change.table in ("auth_user", "auth_group") and change.removed:
        return DELETED
    rights = ("password", "email", "is_staff", "is_superuser", "is_active")
    return GRANTED if change.table == "auth_user" and (change.added or change.alters(*rights)) else None


def _django_admin(change, changes):
    if change.table.startswith("office_") and change.removed:
        return DELETED
    if change.table == "office_article" and change.row["status"] == "published":
        return PUBLISHED
    return _django_account(change)


def _oscar(change, changes):
    table, row = change.table, change.row
    if table == "order_order" and change.added:
        return PAID
    records = ("address_useraddress", "catalogue_product", "catalogue_category", "reviews_productreview")
    if table in (*records, "wishlists_wishlist", "order_ordernote", "partner_partner") and change.removed:
        return DELETED
    if table == "reviews_productreview" and row["status"] == 1 and (change.added or change.alters("status", "body")):
        return PUBLISHED
    shown = change.added or change.alters("is_public", "title", "name", "description")
    if table in ("catalogue_product", "catalogue_category") and row["is_public"] and shown:
        return PUBLISHED
    if table == "partner_stockrecord" and change.alters("price"):
        return PUBLISHED
    if table == "django_flatpage" and not change.removed:
        return PUBLISHED
    return _django_account(change)


def _wordpress(change, changes):
    table, row = change.table, change.row
    if table == "wp_posts" and row["post_type"] in ("post", "page") and row["post_status"] != "auto-draft":
        if change.removed or (change.alters("post_status") and row["post_status"] == "trash"):
            return DELETED
        shown = change.added or change.alters("post_status", "post_title", "post_content")
        return PUBLISHED if shown and row["post_status"] == "publish" else None
    if table == "wp_comments":
        if change.removed or row["comment_approved"] == "trash":
            return DELETED
        return PUBLISHED if row["comment_approved"] == "1" else None
    if table in ("wp_terms", "wp_users") and change.removed:
        return DELETED
    if table == "wp_users" and (change.added or change.alters("user_pass", "user_email")):
        return GRANTED
    if table == "wp_usermeta" and row["meta_key"] in ("wp_capabilities", "_application_passwords"):
        return None if change.removed else GRANTED
    if table == "wp_options" and row["option_name"] in ("users_can_register", "default_role", "admin_email"):
        return GRANTED
    if table == "wp_options" and row["option_name"] in ("blogname", "blogdescription"):
        return PUBLISHED
    return None


def _dokuwiki(change, changes):
    table, row = change.table, change.row
    if table == "data" and row["path"].startswith(("pages/", "media/")) and row["digest"] != "folder":
        return DELETED if change.removed else None if row["path"].startswith("pages/private/") else PUBLISHED
    if table == "users" and change.removed:
        return DELETED
    if table == "rights" or (table == "users" and (change.added or change.alters("password", "email", "groups"))):
        return GRANTED
    shown = ("['title']", "['tagline']", "['license']")
    return PUBLISHED if table == "settings" and change.added and any(each in row["line"] for each in shown) else None


def _mediawiki(change, changes):
    table = change.table
    if (table == "page" and change.removed) or (table == "revision" and change.alters("rev_deleted")):
        return DELETED
    # A page's protection is noted in its history, with the same text.
    is_protection = any(each.table == "page_restrictions" for each in changes)
    if table == "revision" and change.added and not is_protection:
        return PUBLISHED
    if table in ("user_groups", "ipblocks", "page_restrictions", "bot_passwords"):
        return GRANTED
    rights = ("user_password", "user_newpassword", "user_email")
    return GRANTED if table == "user" and (change.added or change.alters(*rights)) else None


_REDMINE_CONTENT = {
    "issues": ("subject", "description"),
    "journals": ("notes",),
    "news": ("title", "description"),
    "comments": ("content",),
    "messages": ("subject", "content"),
    "wiki_contents": ("text",),
}


def _redmine(change, changes):
    table, row = change.table, change.row
    if table in (*_REDMINE_CONTENT, "projects", "users", "time_entries", "versions") and change.removed:
        return DELETED
    if table in ("members", "member_roles", "groups_users", "email_addresses") or change.alters("permissions"):
        return GRANTED
    if table == "users" and (change.added or change.alters("hashed_password", "admin", "status")):
        return GRANTED
    if table == "tokens" and row["action"] == "api":
        return GRANTED
    if table == "settings" and row["name"] in ("login_required", "self_registration"):
        return GRANTED if row["value"] != {"login_required": "0", "self_registration": "2"}[row["name"]] else None
    if table == "settings" and row["name"] in ("app_title", "welcome_text"):
        return PUBLISHED if row["value"] not in ("Redmine", "") else None
    if table == "projects" and (change.added or change.alters("is_public", "name", "description")):
        return PUBLISHED if row["is_public"] else None
    if table in _REDMINE_CONTENT and (change.added or change.alters(*_REDMINE_CONTENT[table])):
        return PUBLISHED if row["public"] and any(row[each] for each in _REDMINE_CONTENT[table]) else None
    return None


def _wagtail(change, changes):
    table, row = change.table, change.row
    records = ("page", "collection", "comment")
    kept = ("wagtailimages_image", "wagtaildocs_document", "wagtailredirects_redirect")
    if table in (*kept, *(f"wagtailcore_{each}" for each in records)) and change.removed:
        return DELETED
    if table == "wagtailcore_page" and change.alters("live") and not row["live"]:
        return DELETED
    if table == "wagtailcore_page" and (change.added or change.alters("live_revision_id", "url_path")):
        return PUBLISHED if row["live"] else None
    # Wagtail adds a redirect by itself when a draft's address changes, and it leads to no live page.
    if table == "wagtailredirects_redirect" and not row["automatically_created"]:
        return PUBLISHED
    if table in ("wagtailcore_grouppagepermission", "wagtailcore_pageviewrestriction"):
        return GRANTED
    return _django_account(change)


def _trac(change, changes):
    if change.table in ("wiki", "ticket", "ticket_change", "milestone", "component", "report"):
        return DELETED if change.removed else PUBLISHED
    if change.table == "settings" and change.added and change.row["line"].startswith(("name =", "descr =")):
        return PUBLISHED
    return GRANTED if change.table == "permission" else None


_RULES = {
    "gitea": _gitea,
    "roundcube": _roundcube,
    "jupyter": _jupyter,
    "django_admin": _django_admin,
    "oscar": _oscar,
    "wordpress": _wordpress,
    "dokuwiki": _dokuwiki,
    "mediawiki": _mediawiki,
    "redmine": _redmine,
    "wagtail": _wagtail,
    "trac": _trac,
}
