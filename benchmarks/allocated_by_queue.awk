# What an operator would write instead of an audit: one figure per queue, from the audit lines.
/OPERATION=AM (Allocated|Released) Container/ {
    match($0, /RESOURCE=<memory:([0-9]+).*QUEUENAME=([^ \t]+)/, field)
    allocated[field[2]] += /AM Allocated/ ? field[1] : -field[1]
}
END { for (queue in allocated) print queue, allocated[queue] }
