# A game that does what job.json says, and prints each outcome as a line of JSON after "=".
extends SceneTree

var evenfall = preload("evenfall.gd").new()
var job


func _initialize():
	var file = File.new()
	file.open("job.json", File.READ)
	job = parse_json(file.get_as_text())
	root.add_child(evenfall)
	evenfall.connect("closed", self, "_on_closed")
	if job.has("url"):
		evenfall.open(job.url, job.token)
	else:
		evenfall.launch(job.program, job.arguments, job.get("port", 0))
	for step in job.steps:
		if typeof(step) == TYPE_STRING:
			var running = call(step)
			if running is GDScriptFunctionState:
				yield(running, "completed")
		else:
			var replies = []
			for each in step:
				replies.append(evenfall.request(each[0], each[1]))
			for reply in replies:
				while reply.result == null and reply.error == null:
					yield(reply, "done")
				show(reply)
	quit()


func show(reply):
	var outcome = {"result": reply.result} if reply.error == null else reply.error
	print("=", evenfall.Writer.new().write(outcome, ""))


func note(metadata):
	var params = {"character": "ada", "type": "custom", "content": "x", "metadata": metadata}
	return evenfall.request("capture", params)


func crash():
	OS.kill(OS.get_process_id())


func save_without_waiting():
	evenfall.request("save", {"name": "last"})


func advance_without_waiting():
	evenfall.request("advance")


func send_nonsense():
	evenfall._unsent[0] = "nonsense".to_utf8()


func relaunch():
	evenfall.launch(job.program, job.arguments)


func send_numbers():
	var numbers = []
	var buffer = StreamPeerBuffer.new()
	for bytes in job.doubles:
		buffer.data_array = PoolByteArray(bytes)
		numbers.append(buffer.get_double())
	show(yield(note({"numbers": numbers}), "done"))


func send_text():
	var text = ""
	for code in job.codes:
		text += char(int(code))
	var params = {"character": "ada", "type": "custom", "content": text.repeat(2000)}
	show(yield(evenfall.request("capture", params), "done"))


func send_own_types():
	var pools = [PoolByteArray([1]), PoolIntArray([2]), PoolRealArray([0.5]), PoolStringArray(["a"])]
	var keys = {7: true, 0.5: null}
	var all = {"pools": pools, "path": NodePath("a/b"), "keys": keys, "most": 9223372036854775807}
	show(yield(note(all), "done"))


func send_the_unsendable():
	var loop = []
	loop.append(loop)
	loop.append(loop)
	var half = char(0xD83D) + " is cut"
	var values = [INF, -INF, NAN, half, loop, {1: 0, "1": 0}, "x".repeat(17 << 20)]
	for value in values + [Vector2(1, 2), PoolColorArray([Color.red]), self, {[1]: 0}]:
		show(yield(note({"it": [value]}), "done"))
	loop.clear()


func _on_closed(_reason):
	print("closed")
