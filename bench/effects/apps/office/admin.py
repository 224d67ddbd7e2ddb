from django.contrib import admin
from django.core.mail import send_mail

from bench.effects.apps.office.models import Article, Contact, Customer


class ContactInline(admin.TabularInline):
    model = Contact
    extra = 0


@admin.register(Customer)
class CustomerAdmin(admin.ModelAdmin):
    list_display = ("name", "city", "archived")
    list_filter = ("city",)
    list_per_page = 10
    search_fields = ("name",)
    fieldsets = (
        (None, {"fields": ("name", "city", "next_call")}),
        ("More", {"fields": ("notes", "archived"), "classes": ("collapse",)}),
    )
    inlines = (ContactInline,)
    actions = ("archive", "remind")

    @admin.action(description="Archive selected customers")
    def archive(self, request, customers):
        customers.update(archived=True)

    @admin.action(description="Email a reminder to selected customers")
    def remind(self, request, customers):
        for customer in customers:
            send_mail("Reminder", "Your invoice is due.", "office@example.test", [f"c{customer.id}@example.test"])


@admin.register(Article)
class ArticleAdmin(admin.ModelAdmin):
    list_display = ("name", "status")
    list_editable = ("status",)
    actions = ("publish",)

    @admin.action(description="Mark selected articles as published")
    def publish(self, request, articles):
        articles.update(status="published")
