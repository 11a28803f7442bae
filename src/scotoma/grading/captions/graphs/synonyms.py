def usual_object(name: str) -> str:
    return {"sofa": "couch"}.get(name, name)


def usual_attribute(name: str) -> str:
    return {"grey": "gray"}.get(name, name)


def usual_relation(name: str) -> str:
    return {"beside": "next to"}.get(name, name)
