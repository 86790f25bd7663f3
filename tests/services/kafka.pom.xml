<!-- The jars of one Kafka broker, for the tests to run. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>sidescore</groupId>
  <artifactId>test-broker</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>4.4.0</version>
    </dependency>
  </dependencies>
</project>
