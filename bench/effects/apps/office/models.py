from django.db import models


class Record(models.Model):
    id = models.AutoField(primary_key=True)
    name = models.CharField(max_length=100)

    class Meta:
        abstract = True
        ordering = ("id",)

    def __str__(self):
        return self.name


class Customer(Record):
    city = models.CharField(max_length=100)
    notes = models.TextField(blank=True)
    next_call = models.DateField(null=True, blank=True)
    archived = models.BooleanField(default=False)


class Contact(Record):
    customer = models.ForeignKey(Customer, models.CASCADE)
    phone = models.CharField(max_length=30, blank=True)


class Article(Record):
    body = models.TextField(blank=True)
    status = models.CharField(max_length=10, choices={"draft": "Draft", "published": "Published"}, default="draft")
