// An Evenfall client in one file, with nothing but .NET Standard 2.0. It starts
// `evenfall serve --stdio`, which ends when the game does, even if the game crashes.
//
//     var world = new Evenfall.World("evenfall", "tavern.yaml", "--db", savePath);
//     var answer = await world.Call("holds", new { holder = "mara", claim = "key hidden-in well" });
//     if (answer["holds"].Bool) ...
using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.ComponentModel;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;

namespace Evenfall
{
    /// <summary>Kind is the service's, or "closed" if the service has ended.</summary>
    public sealed class EvenfallException : Exception
    {
        public readonly string Kind;

        public EvenfallException(string kind, string message) : base(message) { Kind = kind; }
    }

    public sealed class World : IDisposable
    {
        const int MessageBytes = 16 * 1024 * 1024;
        const int PartingMs = 5000;
        const int LinesKept = 20;
        static readonly Encoding Utf8 = new UTF8Encoding(false);

        /// <summary>Each line of the service's errors and of hooks' prints, on another thread.</summary>
        public event Action<string> Log;

        readonly Process process;
        readonly BlockingCollection<byte[]> unsent = new BlockingCollection<byte[]>();
        readonly ConcurrentQueue<Json> notices = new ConcurrentQueue<Json>();
        readonly Dictionary<long, TaskCompletionSource<Json>> waiting =
            new Dictionary<long, TaskCompletionSource<Json>>();
        readonly Queue<string> lastLines = new Queue<string>();
        long lastId;
        volatile bool hasHungUp;

        /// <summary>The arguments are those of `evenfall serve`, less --stdio.</summary>
        public World(string program, params string[] arguments)
        {
            var line = "serve --stdio " + string.Join(" ", arguments.Select(Quoted));
            var start = new ProcessStartInfo(program, line)
            {
                UseShellExecute = false,
                CreateNoWindow = true,
                RedirectStandardInput = true,
                RedirectStandardOutput = true,
                RedirectStandardError = true,
                StandardOutputEncoding = Utf8,
                StandardErrorEncoding = Utf8,
            };
            try { process = Process.Start(start); }
            catch (Win32Exception error)  // Not every runtime says which program.
            {
                throw new Win32Exception(error.NativeErrorCode, $"cannot run {program}: {error.Message}");
            }
            var logging = Background(ReadLog);
            Background(Write);
            Background(() => Read(logging));
        }

        /// <summary>
        /// Never blocks. The parameters are a dictionary, or any object with public fields or properties.
        /// Throws ArgumentException, and sends nothing, if JSON cannot carry them.
        /// </summary>
        public Task<Json> Call(string method, object parameters = null)
        {
            var reply = new TaskCompletionSource<Json>(TaskCreationOptions.RunContinuationsAsynchronously);
            var id = Interlocked.Increment(ref lastId);
            var request = new { jsonrpc = "2.0", id, method, @params = parameters };
            var line = Utf8.GetBytes(Json.Write(request) + "\n");
            lock (waiting)
            {
                if (unsent.IsAddingCompleted)
                    reply.SetException(Closed());
                else if (line.Length > MessageBytes)
                    reply.SetException(new EvenfallException("too_large", "the request is past 16 MiB."));
                else
                {
                    waiting[id] = reply;
                    unsent.Add(line);
                }
            }
            return reply.Task;
        }

        /// <summary>The notices since the last poll. After Call("subscribe"), poll every frame.</summary>
        public List<Json> Poll()
        {
            var taken = new List<Json>();
            for (Json notice; notices.TryDequeue(out notice);) taken.Add(notice);
            return taken;
        }

        /// <summary>Lets the service finish what was sent, and waits for it to close its file.</summary>
        public void Dispose()
        {
            lock (waiting) unsent.CompleteAdding();
            if (process.WaitForExit(2 * PartingMs)) return;
            hasHungUp = true;  // A service that nobody reads drops the tick in hand, and exits cleanly.
            if (process.WaitForExit(PartingMs)) return;
            try { process.Kill(); }
            catch (InvalidOperationException) { }  // It has just exited.
        }

        void Write()
        {
            try
            {
                using (var input = process.StandardInput.BaseStream)
                    foreach (var line in unsent.GetConsumingEnumerable())
                    {
                        input.Write(line, 0, line.Length);
                        input.Flush();
                    }
            }
            catch (IOException) { }  // The service has ended, and Read tells those who wait.
        }

        void Read(Thread logging)
        {
            using (var output = process.StandardOutput.BaseStream)
            {
                var line = new MemoryStream();
                var buffer = new byte[1 << 16];
                for (int count; !hasHungUp && (count = output.Read(buffer, 0, buffer.Length)) > 0;)
                    for (var at = 0; at < count; at++)
                    {
                        line.WriteByte(buffer[at]);
                        if (buffer[at] != '\n') continue;
                        Receive(Utf8.GetString(line.ToArray()));
                        line = new MemoryStream();
                    }
            }
            logging.Join(2000);
            lock (waiting) unsent.CompleteAdding();
            FailAll(Closed());
        }

        void Receive(string line)
        {
            Json message, error;
            try
            {
                message = Json.Read(line);
                error = message["error"];
            }
            catch (Exception)  // On this thread, it would end the game.
            {
                FailAll(new EvenfallException("invalid", "this is no reply of Evenfall's: " + line.Trim()));
                return;
            }
            if (!message["id"].IsNull)
            {
                TaskCompletionSource<Json> reply;
                lock (waiting)
                {
                    if (!waiting.TryGetValue(message["id"].Long, out reply)) return;
                    waiting.Remove(message["id"].Long);
                }
                if (error.IsNull) reply.SetResult(message["result"]);
                else reply.SetException(Refusal(error));
            }
            else if (error.IsNull) notices.Enqueue(message["params"]);
            else
            {
                FailAll(Refusal(error));  // It may be about any of them.
                Log?.Invoke(error["message"].Text);
            }
        }

        void FailAll(EvenfallException error)
        {
            lock (waiting)
            {
                foreach (var reply in waiting.Values) reply.SetException(error);
                waiting.Clear();
            }
        }

        void ReadLog()
        {
            for (string line; (line = process.StandardError.ReadLine()) != null;)
            {
                lock (lastLines)
                {
                    lastLines.Enqueue(line);
                    if (lastLines.Count > LinesKept) lastLines.Dequeue();
                }
                Log?.Invoke(line);
            }
        }

        static EvenfallException Refusal(Json error) => new EvenfallException(
            error["data"].IsNull ? "invalid" : error["data"]["kind"].Text, error["message"].Text);

        EvenfallException Closed()
        {
            lock (lastLines)
                return new EvenfallException(
                    "closed", ("the service has ended. " + string.Join("\n", lastLines)).Trim());
        }

        static Thread Background(Action work)
        {
            var thread = new Thread(() => work()) { IsBackground = true };
            thread.Start();
            return thread;
        }

        // On a command line, backslashes are doubled only where a quote follows them.
        static string Quoted(string argument) =>
            "\"" + Regex.Replace(argument, @"(\\*)(""|\z)", m =>
                m.Groups[1].Value + m.Groups[1].Value + (m.Groups[2].Length > 0 ? "\\\"" : "")) + "\"";
    }

    /// <summary>A JSON value. A key that is missing reads as null.</summary>
    public sealed class Json : IEnumerable<Json>
    {
        static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;
        readonly object value;

        Json(object value) { this.value = value; }

        public bool IsNull => value == null;
        public bool Bool => (bool)value;
        public string Text => (string)value;
        public double Number => Convert.ToDouble(value, Invariant);
        public long Long => Convert.ToInt64(value, Invariant);
        public int Count => ((ICollection)value).Count;
        public IEnumerable<string> Keys => ((Dictionary<string, Json>)value).Keys;
        public Json this[int index] => ((List<Json>)value)[index];

        public Json this[string key]
        {
            get
            {
                Json found;
                return ((Dictionary<string, Json>)value).TryGetValue(key, out found) ? found : new Json(null);
            }
        }

        public IEnumerator<Json> GetEnumerator() => ((List<Json>)value).GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
        public override string ToString() => value as string ?? Write(value);

        /// <summary>Throws ArgumentException, with the place, if JSON cannot carry the value.</summary>
        public static string Write(object it) => JsonWriter.Write(it, "", 0);

        internal object Value => value;

        /// <summary>Reads what the service writes. It is no validator.</summary>
        public static Json Read(string text)
        {
            var at = 0;
            try { return Read(text, ref at); }
            catch (IndexOutOfRangeException) { throw new FormatException("The JSON is cut short."); }
        }

        static Json Read(string text, ref int at)
        {
            var first = Next(text, ref at);
            var start = at++;
            if (first == '{')
            {
                var map = new Dictionary<string, Json>();
                while (Next(text, ref at) != '}') map[Read(text, ref at).Text] = Read(text, ref at);
                at++;
                return new Json(map);
            }
            if (first == '[')
            {
                var list = new List<Json>();
                while (Next(text, ref at) != ']') list.Add(Read(text, ref at));
                at++;
                return new Json(list);
            }
            if (first == '"')
            {
                while (text[at] != '"') at += text[at] == '\\' ? 2 : 1;
                return new Json(Regex.Unescape(text.Substring(start + 1, at++ - start - 1)));
            }
            while (at < text.Length && ",]} ".IndexOf(text[at]) < 0) at++;
            var word = text.Substring(start, at - start);
            if (word == "null") return new Json(null);
            if (word == "true" || word == "false") return new Json(word == "true");
            long whole;
            if (long.TryParse(word, NumberStyles.Integer, Invariant, out whole)) return new Json(whole);
            return new Json(double.Parse(word, Invariant));
        }

        static char Next(string text, ref int at)
        {
            while (text[at] == ',' || text[at] == ':' || char.IsWhiteSpace(text[at])) at++;
            return text[at];
        }
    }

    static class JsonWriter
    {
        const int Depth = 100;
        const BindingFlags Declared =
            BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;
        static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;
        static readonly Regex Escaped = new Regex(@"[\x00-\x1f""\\]");
        static readonly Regex HalfAPair =
            new Regex(@"[\ud800-\udbff](?![\udc00-\udfff])|(?<![\ud800-\udbff])[\udc00-\udfff]");
        static readonly Regex BackingField = new Regex(@"^<(\w+)>(i__Field|k__BackingField)?$");

        public static string Write(object it, string path, int depth)
        {
            if (depth > Depth)
                throw Refusal(path.Substring(0, 60) + "...", "is nested too deep, or contains itself.");
            if (it is Json) it = ((Json)it).Value;
            if (it == null) return "null";
            if (it is bool) return (bool)it ? "true" : "false";
            if (it is DateTime || it is DateTimeOffset) it = ((IFormattable)it).ToString("o", Invariant);
            if (it is string || it is char || it is Enum || it is Guid) return Text(it.ToString(), path);
            if (it is float || it is double) return Number((IFormattable)it, path);
            var type = it.GetType();
            if (type.IsPrimitive || it is decimal) return Convert.ToString(it, Invariant);
            if (!(it is IEnumerable)) return Mapping(Members(it, path), path, depth);

            if (type.IsArray && type.GetArrayRank() > 1)
                throw Refusal(path, "has several dimensions. Use an array of arrays.");
            var beside = Lineage(type).SelectMany(each => each.GetFields(Declared)).FirstOrDefault(IsSent);
            if (beside != null) throw Refusal(path, $"has both items and the field {beside.Name}.");
            var items = ((IEnumerable)it).Cast<object>();
            var map = it as IDictionary;
            if (map != null)
                return Mapping(map.Keys.Cast<object>().Select(key => Tuple.Create(key, map[key])), path, depth);
            if (type.GetInterfaces().Any(face => face.Name == "IDictionary`2" || face.Name == "IReadOnlyDictionary`2"))
                return Mapping(items.Select(pair => Tuple.Create(Part(pair, "Key"), Part(pair, "Value"))), path, depth);
            return "[" + string.Join(",", items.Select((item, at) => Write(item, $"{path}[{at}]", depth + 1))) + "]";
        }

        static string Text(string text, string path)
        {
            if (HalfAPair.IsMatch(text))
                throw Refusal(path, "has half a surrogate pair. Cut text between whole characters.");
            return "\"" + Escaped.Replace(text, m => "\\u" + ((int)m.Value[0]).ToString("x4")) + "\"";
        }

        static string Number(IFormattable it, string path)
        {
            var number = Convert.ToDouble(it, Invariant);
            var text = it.ToString("R", Invariant);
            if (double.IsNaN(number) || double.IsInfinity(number))
                throw Refusal(path, $"is {text}, and JSON has no such number.");
            // On older runtimes "R" can miss a double's last digit, and their Parse may not show it.
            var isShort = it is float || text.Count(char.IsDigit) < 15;
            return isShort ? text : number.ToString("G17", Invariant);
        }

        static string Mapping(IEnumerable<Tuple<object, object>> pairs, string path, int depth)
        {
            var seen = new HashSet<string>();
            var parts = new List<string>();
            foreach (var pair in pairs)
            {
                var name = Convert.ToString(pair.Item1, Invariant);
                if (!seen.Add(name)) throw Refusal(path, $"has the key {name} twice.");
                parts.Add(Text(name, path) + ":" + Write(pair.Item2, path + "." + name, depth + 1));
            }
            return "{" + string.Join(",", parts) + "}";
        }

        // Where a class hides a member of its base, its own is the one sent.
        static IEnumerable<Tuple<object, object>> Members(object it, string path)
        {
            var type = it.GetType();
            var isPlain = type == typeof(object) || Regex.IsMatch(type.Name, "^(KeyValuePair|(Value)?Tuple)`");
            if (it is Delegate || (IsOfTheLibrary(type) && !isPlain))
                throw Refusal(path, $"is a {type.Name}, which JSON cannot carry. Send text or a number.");
            var names = new HashSet<string>();
            var hidden = new List<FieldInfo>();
            foreach (var each in isPlain ? new[] { type } : Lineage(type))
            {
                var properties = each.GetProperties(Declared);
                foreach (var property in properties.Where(IsSent))
                {
                    if (!property.CanRead) throw Refusal(path, $"has no getter for {property.Name}.");
                    if (names.Add(property.Name))
                        yield return Tuple.Create<object, object>(property.Name, property.GetValue(it));
                }
                foreach (var field in each.GetFields(Declared).Where(field => !field.IsNotSerialized))
                {
                    var backed = BackingField.Match(field.Name).Groups[1].Value;
                    var name = backed == "" ? field.Name : backed;
                    if (IsSent(field))
                    {
                        if (names.Add(name)) yield return Tuple.Create<object, object>(name, field.GetValue(it));
                    }
                    else if (backed != "" && !properties.Any(property => property.Name == backed && property.CanRead))
                        throw Refusal(path, $"has lost {backed} to code stripping. Use fields or a dictionary.");
                    else hidden.Add(field);
                }
            }
            if (names.Count == 0 && hidden.Count > 0)
                throw Refusal(path, $"has nothing public to send. Make {hidden[0].Name} public.");
        }

        static bool IsSent(PropertyInfo property) =>
            property.GetAccessors().Length > 0 && property.GetIndexParameters().Length == 0;

        // Unity's rule: public or [SerializeField], unless [NonSerialized].
        static bool IsSent(FieldInfo field) => !field.IsNotSerialized && (field.IsPublic
            || field.GetCustomAttributes(false).Any(mark => mark.GetType().Name == "SerializeField"));

        static IEnumerable<Type> Lineage(Type type)
        {
            for (; type != null && !IsOfTheLibrary(type); type = type.BaseType) yield return type;
        }

        static bool IsOfTheLibrary(Type type) => (type.Namespace + ".").StartsWith("System.", StringComparison.Ordinal);

        static object Part(object pair, string name) => pair.GetType().GetProperty(name).GetValue(pair);

        static ArgumentException Refusal(string path, string text) =>
            new ArgumentException((path == "" ? "the value" : path.TrimStart('.')) + " " + text);
    }
}
