# From this folder: godot --headless -s demo.gd
extends SceneTree

const CLAIM = "key hidden-in well"
var evenfall = preload("evenfall.gd").new()


func _initialize():
	root.add_child(evenfall)
	evenfall.notice.connect(_on_notice)
	evenfall.launch("evenfall", ["../tavern.yaml"])  # With "--db" and a file, saves are kept.
	var started = await evenfall.request("subscribe", {"kinds": ["belief"]}).done
	if started.error != null:
		print(started.error.message)
	else:
		await play()
	quit()


func play():
	evenfall.request("save", {"name": "slot 1"})  # Writes are made in the order sent.
	var line = {"speaker": "player", "to": "mara", "text": "Try the well.", "claims": [CLAIM]}
	await evenfall.request("say", line).done
	await ask_mara()

	var menu = await evenfall.request("options", {"character": "player"}).done
	for option in menu.result.items:
		print("> ", option.text)
	var chosen = menu.result.items[0]
	var choice = {"character": "player", "action": chosen.action, "roles": chosen.roles}
	print((await evenfall.request("act", choice).done).result.text)

	for slot in (await evenfall.request("saves").done).result.items:
		print("Loading ", slot.name)
		await evenfall.request("load", {"name": slot.name}).done
	await ask_mara()

	var reply = await evenfall.request("character", {"character": "marra"}).done
	print(reply.error.kind, ": ", reply.error.message)


func ask_mara():
	var reply = await evenfall.request("holds", {"holder": "mara", "claim": CLAIM}).done
	print("Mara knows." if reply.result.holds else "Mara has no idea.")


func _on_notice(notice):
	print(notice.holder, " ", notice.change, " ", notice.claim)
