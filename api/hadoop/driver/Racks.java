import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.hadoop.net.DNSToSwitchMapping;
import org.apache.hadoop.net.CachedDNSToSwitchMapping;

/** Tells the RM the rack that the scenario gave each node. */
public final class Racks extends CachedDNSToSwitchMapping {
  static final String DEFAULT = "/default-rack";
  static final Map<String, String> OF_HOST = new ConcurrentHashMap<>();

  // Hadoop would wrap any other mapping in a cache by address, and all our nodes share one.
  public Racks() {
    super((DNSToSwitchMapping) null);
  }

  @Override
  public List<String> resolve(List<String> hosts) {
    return hosts.stream().map(host -> OF_HOST.getOrDefault(host, DEFAULT))
        .collect(Collectors.toList());
  }

  @Override
  public String toString() {
    return "the scenario's racks";
  }
}
