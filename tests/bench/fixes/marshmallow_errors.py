"""Validates N records that each break a rule of the schema."""

import sys

import marshmallow


class Order(marshmallow.Schema):
    count = marshmallow.fields.Integer()

    @marshmallow.validates_schema
    def is_positive(self, order, **_):
        if order["count"] < 0:
            raise marshmallow.ValidationError("negative")


print(len(Order(many=True).validate([{"count": -1 - i} for i in range(int(sys.argv[1]))])))
