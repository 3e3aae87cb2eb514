"""What several readers have in common. Like them, these modules import nothing slow until it is needed."""
