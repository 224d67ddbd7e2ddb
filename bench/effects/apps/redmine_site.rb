# Fills a new Redmine with people and their work, and serves it. Takes a port and a password, and runs in its folder.
require "./config/environment"
require "rack/handler/webrick"

port, password = ARGV
ActiveRecord::Migration.verbose = false
ActiveRecord::Base.connection.migration_context.migrate
ActiveRecord::Base.descendants.each(&:reset_column_information)
Redmine::DefaultData::Loader.load("en")
Setting.notified_events = []

alice = User.find_by(login: "admin")
alice.update!(login: "alice", firstname: "Alice", lastname: "Lee", mail: "alice@example.test", password: password,
              must_change_passwd: false)
bob, carol = %w[bob carol].map do |name|
  User.create!(login: name, firstname: name.capitalize, lastname: "Ray", mail: "#{name}@example.test", password: password,
               mail_notification: "only_my_events")
end
User.current = alice

site = Project.create!(name: "Website", identifier: "website", is_public: true)
notes = Project.create!(name: "Notes", identifier: "notes", is_public: false)
[[site, alice, "Manager"], [site, bob, "Reporter"], [notes, alice, "Manager"]].each do |project, user, role|
  Member.create!(project: project, principal: user, roles: [Role.find_by(name: role)])
end

def add_issue(project, subject, author)
  Issue.create!(project: project, subject: subject, author: author, tracker: Tracker.first, description: "As seen today.")
end

logo = add_issue(site, "The logo is blurred", bob)
add_issue(site, "The menu overlaps", alice)
domain = add_issue(notes, "Renew the domain", alice)
(1..30).each { |number| add_issue(notes, "Chore #{number}", alice) }
logo.reload.init_journal(alice, "I will look at it.")
logo.save!
TimeEntry.create!(issue: domain, user: alice, author: alice, hours: 2, spent_on: Date.today, activity: TimeEntryActivity.first)
Version.create!(project: notes, name: "Spring")
News.create!(project: site, author: alice, title: "We have moved", description: "To Leeds.")
board = Board.create!(project: site, name: "General", description: "Anything")
Message.create!(board: board, author: bob, subject: "Colours", content: "Which blue?")
[site, notes].each do |project|
  page = WikiPage.new(wiki: project.reload.wiki, title: "Wiki")
  page.save_with_content(WikiContent.new(text: "Start here.", author: alice))
end
Setting.notified_events = %w[issue_added issue_updated]

# Redmine would keep its settings in memory through a reset.
app = ->(request) { Setting.clear_cache; Rails.application.call(request) }
Rack::Handler::WEBrick.run(app, Host: "127.0.0.1", Port: port, AccessLog: [],
                           AcceptCallback: ->(socket) { socket.setsockopt(:TCP, :NODELAY, 1) })
