"""Who is who, worked out from the facts that stand. Nothing here touches the database."""
