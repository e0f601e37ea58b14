using System.Net;
using System.Net.Sockets;
using System.Text;

namespace Baler.Tests;

/// <summary>
/// Serves a folder on the loopback address, and answers 401 to a request that the test does not accept.
/// </summary>
sealed class Server : IDisposable
{
    readonly TcpListener listener = new(IPAddress.Loopback, 0);
    readonly Thread thread;
    volatile bool isStopping;

    public Server(string folder, Func<string, bool> accepts)
    {
        listener.Start();
        thread = new Thread(() =>
        {
            while (!isStopping)
            {
                using TcpClient client = listener.AcceptTcpClient();
                try
                {
                    Answer(client.GetStream(), folder, accepts);
                }
                catch (IOException)
                {
                    // A cancelled download closes its connection.
                }
            }
        });
        thread.Start();
    }

    public string Url => $"http://{listener.LocalEndpoint}";

    public void Dispose()
    {
        isStopping = true;
        using (var waker = new TcpClient(AddressFamily.InterNetwork))
            waker.Connect((IPEndPoint)listener.LocalEndpoint);
        thread.Join();
        listener.Stop();
    }

    static void Answer(Stream connection, string folder, Func<string, bool> accepts)
    {
        var reader = new StreamReader(connection);
        string head = "";
        while (reader.ReadLine() is { Length: > 0 } line)
            head += line + "\n";
        if (head.Length == 0)
            return;
        string file = folder + head.Split(' ')[1].Split('?')[0];
        int status = !accepts(head) ? 401 : File.Exists(file) ? 200 : 404;
        byte[] body = status == 200 ? File.ReadAllBytes(file) : [];
        byte[] header = Encoding.ASCII.GetBytes(
            $"HTTP/1.1 {status} -\r\nContent-Length: {body.Length}\r\nConnection: close\r\n\r\n");
        connection.Write(header, 0, header.Length);
        connection.Write(body, 0, body.Length);
    }
}
