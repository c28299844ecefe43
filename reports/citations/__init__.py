"""The works that built-in corpora, systems and metrics come from."""
