// A game that does what job.json says, and prints each outcome as a line of JSON after "=".
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.ComponentModel;
using System.Diagnostics;
using System.Dynamic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Text;
using System.Threading.Tasks;
using Evenfall;

class SerializeField : Attribute { }
enum Mood { Calm }
struct Spot { public float x; public static Spot zero => new Spot(); }
class Ticks { public int ticks = 5; }
class Base { public int inherited = 1; public int hidden = 0; [SerializeField] int marked = 2; }
class Shy { int ticks = 5; }
class Tagged : List<int> { public string tag = "a"; }
struct Direction { public float x; public Direction normalized => this; }

class Fields : Base
{
    public const int Constant = 0;
    public static int shared = 0;
    [NonSerialized] public int left_out = 0;
    public new string hidden = "own";
    public readonly Mood mood = Mood.Calm;
    public Spot spot = new Spot { x = 0.1f };
    public int? nothing = null;
    public decimal price = 1.5m;
    public long most = long.MaxValue;
    public List<Ticks> list = new List<Ticks> { new Ticks() };
    public HashSet<char> set = new HashSet<char> { 'a' };
    public Dictionary<double, bool> keys = new Dictionary<double, bool> { { 0.5, true } };
    public IDictionary<string, object> expando = new ExpandoObject();
    public DateTimeOffset when = new DateTimeOffset(2025, 1, 2, 3, 4, 5, TimeSpan.Zero);
    public int property { get; private set; } = 3;
    public int this[int index] => index;
}

static class Trial
{
    const BindingFlags Private = BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;
    static World world;
    static Json job;

    static void Main()
    {
        CultureInfo.DefaultThreadCurrentCulture = CultureInfo.CurrentCulture = new CultureInfo("de-DE");
        job = Json.Read(File.ReadAllText("job.json"));
        try { relaunch(); }
        catch (Win32Exception error)
        {
            Print(new { kind = "closed", message = error.Message });
            return;
        }
        foreach (var step in job["steps"])
        {
            if (step.ToString()[0] != '[') typeof(Trial).GetMethod(step.Text, Private).Invoke(null, null);
            else step.Select(each => world.Call(each[0].Text, each[1])).ToList().ForEach(Show);
        }
        world.Dispose();
        world.Dispose();
    }

    static void Print(object it) => Console.WriteLine("=" + Json.Write(it));

    static void Show(Task<Json> reply)
    {
        try { Print(new { result = reply.GetAwaiter().GetResult() }); }
        catch (EvenfallException error) { Print(new { kind = error.Kind, message = error.Message }); }
    }

    static void Note(object metadata)
    {
        try { Show(world.Call("capture", new { character = "ada", type = "custom", content = "x", metadata })); }
        catch (ArgumentException error) { Print(new { kind = "invalid", message = error.Message }); }
    }

    static void crash() => Process.GetCurrentProcess().Kill();
    static void save_without_waiting() => world.Call("save", new { name = "last" });
    static void advance_without_waiting() => world.Call("advance");
    static void advance_by_a_field() => Show(world.Call("advance", new Ticks()));

    static void send_nonsense() =>
        ((BlockingCollection<byte[]>)typeof(World).GetField("unsent", Private).GetValue(world))
            .Add(Encoding.UTF8.GetBytes("nonsense\n"));

    static void relaunch()
    {
        world?.Dispose();
        world = new World(job["program"].Text, job["arguments"].Select(it => it.Text).ToArray());
    }

    static void send_numbers() => Note(new
    {
        numbers = job["doubles"].Select(it => BitConverter.ToDouble(it.Select(b => (byte)b.Long).ToArray(), 0))
    });

    static void send_text()
    {
        var text = string.Concat(job["codes"].Select(code => char.ConvertFromUtf32((int)code.Long)));
        var content = string.Concat(Enumerable.Repeat(text, 2000));
        Show(world.Call("capture", new { character = "ada", type = "custom", content }));
    }

    static void send_own_types()
    {
        var fields = new Fields();
        fields.expando["a"] = 1;
        Note(fields);
    }

    static void send_the_unsendable()
    {
        var loop = new List<object>();
        loop.AddRange(new[] { loop, loop });
        var values = new object[]
        {
            double.PositiveInfinity, float.NegativeInfinity, double.NaN, "a\ud83d", loop,
            new Dictionary<object, int> { { 1, 0 }, { "1", 0 } }, new string('x', 17 << 20),
            new Shy(), new Tagged(), new int[1, 1], TimeSpan.Zero, new Direction(), Stripped(),
        };
        foreach (var value in values) Note(new { it = new[] { value } });
    }

    // What a linker leaves of a class when nothing but reflection reads its property.
    static object Stripped()
    {
        var type = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("a"), AssemblyBuilderAccess.Run)
            .DefineDynamicModule("a").DefineType("Stripped");
        type.DefineField("kept", typeof(int), FieldAttributes.Public);
        type.DefineField("<ticks>k__BackingField", typeof(int), FieldAttributes.Private);
        return Activator.CreateInstance(type.CreateType());
    }
}
