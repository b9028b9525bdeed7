# An Evenfall client for Godot 3.2 and later 3.x. Add it to the tree, or make it an autoload.
#
#     evenfall.launch("evenfall", [story_path, "--db", save_path])
#     var reply = yield(evenfall.request("holds", {"holder": "mara", "claim": claim}), "done")
#     if reply.error == null and reply.result.holds: ...
#
# Godot reads every number as a float: use int(reply.result.tick) for a whole one.
extends Node

signal notice(notice)  # After request("subscribe").
signal closed(reason)  # The service has ended or failed to start.

const PATIENCE_MS = 30000  # For a service that is still starting.
const RETRY_MS = 200
const PARTING_MS = 5000  # On closing: for the last replies, and again for the service to exit.
const BUFFER_KB = 16384
const LINES_KEPT = 20


class Reply:
	signal done(reply)
	var result
	var error  # null, or {kind, message}


# Godot's own JSON rounds numbers, leaves control characters bare and turns the rest into text.
class Writer:
	const DEPTH = 100
	const LIMB = 1000000000
	const TEXTS = [TYPE_STRING, TYPE_NODE_PATH]

	var problem = ""  # Set if JSON cannot carry the value.

	func write(value, path, depth = 0):
		var type = typeof(value)
		if problem != "" or type == TYPE_NIL:
			return "null"
		if type == TYPE_BOOL or type == TYPE_INT:
			return str(value).to_lower()
		if type == TYPE_REAL:
			return _number(value, path)
		if type in TEXTS:
			return _text(str(value))
		if type < TYPE_DICTIONARY:
			return _refuse(path, "is %s, which JSON cannot carry. Send its parts." % str(value))
		return _collection(value, path, depth)

	func _collection(value, path, depth):
		if depth > DEPTH:
			return _refuse(path.substr(0, 60) + "...", "is nested too deep, or contains itself.")
		var parts = PoolStringArray()
		if typeof(value) != TYPE_DICTIONARY:
			for index in value.size():
				parts.append(write(value[index], "%s[%d]" % [path, index], depth + 1))
			return "[" + parts.join(",") + "]"
		var seen = {}
		for key in value:
			var word = write(key, "a key of " + path, depth + 1)
			if word.begins_with("[") or word.begins_with("{"):
				return _refuse(path, "has a key that is no text or number.")
			word = word if word.begins_with('"') else _text(word)
			if seen.has(word):
				return _refuse(path, "has the key %s twice." % word)
			seen[word] = true
			parts.append(word + ":" + write(value[key], path + "." + str(key), depth + 1))
		return "{" + parts.join(",") + "}"

	# The service joins escaped surrogates in pairs, and refuses one that is alone.
	func _text(text):
		var parts = PoolStringArray()
		var start = 0
		for index in text.length():
			var code = text.ord_at(index)
			if code < 0x20 or code == 0x22 or code == 0x5C or (code >= 0xD800 and code <= 0xDFFF):
				parts.append(text.substr(start, index - start) + "\\u" + "%04x" % code)
				start = index + 1
		return '"' + parts.join("") + text.substr(start, text.length() - start) + '"'

	# A float is a whole number times a power of two, so its digits can be worked out exactly.
	func _number(value, path):
		if is_nan(value) or is_inf(value):
			return _refuse(path, "is %s, and JSON has no such number." % str(value))
		var rest = abs(value)
		if rest == floor(rest) and rest <= float(1 << 53):
			return str(int(value))  # So a tick or a bookmark can be sent back as it was read.
		var factors = []
		var exponent = 0
		while rest != floor(rest):
			rest *= 1024.0
			factors.append(9765625)  # 1 / 1024 is 9765625e-10.
			exponent -= 10
		while rest >= float(1 << 62):
			rest /= 512.0
			factors.append(512)
		var digits = _product(int(rest), factors)
		exponent += digits.length()
		digits = digits.substr(0, 19).rstrip("0")
		return "%s0.%se%d" % ["-" if value < 0 else "", digits, exponent]

	func _product(whole, factors):
		var limbs = []  # Nine digits each, the lowest first.
		var carry = whole
		for factor in [1] + factors:
			for index in limbs.size():
				carry += limbs[index] * factor
				limbs[index] = carry % LIMB
				carry /= LIMB
			while carry > 0:
				limbs.append(carry % LIMB)
				carry /= LIMB
		var digits = ""
		for limb in limbs:
			digits = str(limb).pad_zeros(9) + digits
		return digits.lstrip("0")

	func _refuse(path, text):
		problem = problem if problem != "" else path + " " + text
		return "null"


var _socket = null
var _url = ""
var _token = ""
var _is_open = false
var _give_up_ms = 0
var _retry_ms = 0
var _reason = "there is no service. Call launch() or open()."
var _last_id = 0
var _replies = {}
var _unsent = {}  # By id.
var _due = []  # What has yet to be signalled: notices, replies, and reasons for closing.

# A launched service connects to the listener. That lifeline brings its address and its errors,
# and the service stops when the lifeline breaks, however the game ends.
var _listener = null
var _lifeline = null
var _program = ""
var _pid = -1
var _unread = PoolByteArray()
var _last_lines = []


func _init():
	pause_mode = PAUSE_MODE_PROCESS


# Starts `evenfall serve` with these arguments, and connects to it. It ends with this node.
func launch(program, arguments, port = 0):
	close()
	_program = program
	_last_lines = []
	_give_up_ms = OS.get_ticks_msec() + PATIENCE_MS
	_listener = TCP_Server.new()
	var lifeline_port = _free_port()
	var all = ["serve", "--lifeline", str(lifeline_port), "--port", str(int(port))]
	for argument in arguments:
		all.append(str(argument))
	_pid = OS.execute(program, all, false) if _may_exist(program) else -1
	_listener.listen(lifeline_port, "127.0.0.1")  # Only now, or the service might inherit it.


# Connects to a service, with the url and the token that it printed.
func open(url, token):
	_url = url.replace("http://", "ws://") + "/v1/ws"
	_token = token
	_give_up_ms = OS.get_ticks_msec() + PATIENCE_MS


# Never blocks, and may be called before the connection is made.
func request(method, params = {}) -> Reply:
	var reply = Reply.new()
	var writer = Writer.new()
	_last_id += 1
	_replies[_last_id] = reply
	var parts = [_last_id, writer.write(method, "method"), writer.write(params, "params")]
	var message = ('{"jsonrpc":"2.0","id":%d,"method":%s,"params":%s}' % parts).to_utf8()
	if writer.problem != "":
		_answer(_last_id, null, {"kind": "invalid", "message": writer.problem})
	elif message.size() >= BUFFER_KB * 1024:
		_answer(_last_id, null, {"kind": "too_large", "message": "the request is past 16 MiB."})
	else:
		_unsent[_last_id] = message
	return reply


# Waits for the requests in hand, and for a launched service to close its file and exit.
func close():
	if not _is_in_use():
		return
	var deadline_ms = OS.get_ticks_msec() + PARTING_MS
	while _replies.size() > 0 and _is_in_use() and OS.get_ticks_msec() < deadline_ms:
		_poll()
		OS.delay_msec(1)
	if _is_in_use():
		_end("the client was closed.")
		_due.pop_back()  # The game asked for this, so it gets no `closed` signal.
	_signal()


func _process(_delta):
	if _is_in_use():
		_poll()
	else:
		_fail_all({"kind": "closed", "message": _reason})
	_signal()


func _exit_tree():
	close()


func _is_in_use():
	return _url != "" or _listener != null or _lifeline != null


func _poll():
	if _url != "":
		_poll_socket()
	if _listener != null:
		_poll_listener()
	if _lifeline != null and not _read_lifeline():
		_end("the service has ended.")


func _poll_listener():
	if _listener.is_connection_available():
		_lifeline = _listener.take_connection()
		_listener.stop()
		_listener = null
	elif _pid <= 0:
		_end("there is no program %s that can be run." % _program)
	elif OS.has_method("is_process_running") and not OS.call("is_process_running", _pid):
		if not _listener.is_connection_available():
			_end("%s ended without a word. Run it in a terminal to see why." % _program)
	elif OS.get_ticks_msec() > _give_up_ms:
		_end("%s did not start. Run it in a terminal to see why." % _program)


# Whether the service is still there.
func _read_lifeline():
	while _lifeline.get_status() == StreamPeerTCP.STATUS_CONNECTED:
		var count = _lifeline.get_available_bytes()
		if count <= 0:
			return true
		for byte in _lifeline.get_data(count)[1]:
			if byte == 0x0A:
				_hear(_unread.get_string_from_utf8())
				_unread = PoolByteArray()
			else:
				_unread.append(byte)
	return false


func _hear(line):
	if _url == "" and line.begins_with('{"url": "http://127.0.0.1:'):
		var address = parse_json(line)
		open(address.url, address.token)
	elif line != "":
		printerr(line)
		_last_lines.append(line)
		if _last_lines.size() > LINES_KEPT:
			_last_lines.pop_front()


func _poll_socket():
	if _socket != null and _socket_is_alive():
		for id in _unsent.keys():
			if not _is_open or _socket.get_peer(1).put_packet(_unsent[id]) != OK:
				break
			_unsent.erase(id)
	elif _is_open:
		_end("the service has ended, or sent a reply past 16 MiB.")
	elif _socket != null and OS.get_ticks_msec() > _give_up_ms:
		_end("there is no connection to %s. Check the service's url and token." % _url)
	elif OS.get_ticks_msec() > _retry_ms:
		_retry_ms = OS.get_ticks_msec() + RETRY_MS
		_connect_socket()


func _on_data():
	var message = parse_json(_socket.get_peer(1).get_packet().get_string_from_utf8())
	if typeof(message) != TYPE_DICTIONARY:
		_fail_all({"kind": "invalid", "message": "Godot could not read a reply."})
	elif message.has("method"):
		_due.append(message.params)
	elif message.has("error"):
		var kind = message.error.get("data", {}).get("kind", "invalid")
		var error = {"kind": kind, "message": message.error.message}
		if message.get("id") == null:
			_fail_all(error)  # It may be about any of them.
		else:
			_answer(int(message.id), null, error)
	else:
		_answer(int(message.id), message.result, null)


func _answer(id, result, error):
	if _replies.has(id):
		_replies[id].result = result
		_replies[id].error = error
		_due.append(_replies[id])
		_replies.erase(id)


func _fail_all(error):
	_unsent.clear()
	for id in _replies.keys():
		_answer(id, null, error)


# Signals wait for this, so that a caller has time to wait, and may then call any method.
# What arises meanwhile waits for the next frame, or a loop that retries would freeze the game.
func _signal():
	for _count in _due.size():
		if _due.size() == 0:
			return
		var it = _due.pop_front()
		if typeof(it) == TYPE_DICTIONARY:
			emit_signal("notice", it)
		elif typeof(it) == TYPE_STRING:
			emit_signal("closed", it)
		else:
			it.emit_signal("done", it)


func _end(reason):
	_socket = null
	_is_open = false
	if _listener != null:
		_listener.stop()  # A service that finds no lifeline exits.
		_listener = null
	if _lifeline != null:
		_stop_service()
	_url = ""
	_reason = reason
	for line in _last_lines:
		_reason += "\n" + line
	_last_lines = []
	_fail_all({"kind": "closed", "message": _reason})
	_due.append(_reason)


func _stop_service():
	if _read_lifeline():
		_lifeline.put_u8(0x0A)
	var deadline_ms = OS.get_ticks_msec() + PARTING_MS
	while _read_lifeline():
		if OS.get_ticks_msec() > deadline_ms:
			OS.kill(_pid)  # Every write that was answered is saved already.
			break
		OS.delay_msec(1)
	_lifeline = null


func _free_port():
	var port = 0
	for _attempt in 100:
		var bytes = Crypto.new().generate_random_bytes(2)  # The game's own dice are left alone.
		port = 20000 + bytes[0] * 40 + bytes[1]
		if _listener.listen(port, "127.0.0.1") == OK:
			break
	_listener.stop()
	return port


# Only on Windows does starting a program that is not there give an error.
func _may_exist(program):
	if OS.get_name() == "Windows":
		return true
	if program.begins_with("/"):
		return File.new().file_exists(program)
	for folder in OS.get_environment("PATH").split(":"):
		if File.new().file_exists(folder + "/" + program):
			return true
	return "/" in program


func _connect_socket():
	_socket = WebSocketClient.new()
	_socket.set_buffers(BUFFER_KB, 16384, BUFFER_KB, 16384)
	_socket.connect("data_received", self, "_on_data")
	_socket.connect_to_url(_url, [], false, ["Authorization: Bearer " + _token])


func _socket_is_alive():
	_socket.poll()
	var state = _socket.get_connection_status()
	_is_open = _is_open or state == WebSocketClient.CONNECTION_CONNECTED
	return state != WebSocketClient.CONNECTION_DISCONNECTED
