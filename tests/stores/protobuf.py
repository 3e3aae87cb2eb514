def encode(fields):
    """A message from {field number: value}. A list repeats its field, and a dictionary is a nested message."""
    data = b""
    for number, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                data += varint(number << 3) + varint(value)
            else:
                body = encode(value) if isinstance(value, dict) else value.encode() if isinstance(value, str) else value
                data += varint(number << 3 | 2) + varint(len(body)) + body
    return data


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)
